#include "libs/common/platform/db/params.h"

#include <endian.h>

#include <cstring>

namespace postern::db {
namespace {

constexpr absl::Time kPostgresEpoch = absl::FromUnixSeconds(946'684'800);

void Put32(char* at, size_t value) {
  const uint32_t big_endian = htobe32(static_cast<uint32_t>(value));
  std::memcpy(at, &big_endian, sizeof big_endian);
}

}  // namespace

void AppendValue(std::string& out, bool value) { out.push_back(value ? 1 : 0); }

void AppendValue(std::string& out, int64_t value) {
  const uint64_t big_endian = htobe64(value);
  out.append(reinterpret_cast<const char*>(&big_endian), sizeof big_endian);
}

void AppendValue(std::string& out, std::string_view value) {
  out.append(value);
}

void AppendValue(std::string& out, Bytes value) { out.append(value.view); }

void AppendValue(std::string& out, const Uuid& value) {
  out.append(value.view());
}

void AppendValue(std::string& out, absl::Time value) {
  // abseil saturates at the very values that PostgreSQL reads as infinite.
  AppendValue(out, absl::ToInt64Microseconds(value - kPostgresEpoch));
}

void AppendValue(std::string& out, absl::Duration value) {
  AppendValue(out, absl::ToInt64Microseconds(value));
  out.append(8, '\0');  // It has no days and no months.
}

size_t ArrayWriter::BeginElement() {
  bytes_.append(4, '\0');
  return bytes_.size();
}

void ArrayWriter::EndElement(size_t start) {
  Put32(&bytes_[start - 4], bytes_.size() - start);
  ++size_;
}

std::string ArrayWriter::Finish(uint32_t element_type) const {
  // The header has the dimensions, whether there are NULLs, the type, the
  // length and the first index.
  const std::array<size_t, 5> header{1, 0, element_type, size_, 1};
  std::string array = bytes_;
  for (size_t i = 0; i < header.size(); ++i) Put32(&array[4 * i], header[i]);
  return array;
}

}  // namespace postern::db
