#include "libs/common/platform/http/encoding.h"

#include <absl/strings/ascii.h>
#include <brotli/decode.h>
#include <zlib.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::http {
namespace {

// Each of these two shortens `out` to what it has written there, and returns
// whether it reached the end of `in`.

bool Inflate(std::span<uint8_t> in, std::span<uint8_t>& out) {
  z_stream stream{.next_in = in.data(),
                  .avail_in = static_cast<uInt>(in.size()),
                  .next_out = out.data(),
                  .avail_out = static_cast<uInt>(out.size())};
  // The 32 accepts both gzip's header and zlib's.
  const bool whole = inflateInit2(&stream, 32 + MAX_WBITS) == Z_OK &&
                     inflate(&stream, Z_FINISH) == Z_STREAM_END &&
                     stream.avail_in == 0;
  out = out.first(stream.total_out);
  inflateEnd(&stream);
  return whole;
}

bool Unbrotli(std::span<uint8_t> in, std::span<uint8_t>& out) {
  size_t size = out.size();
  const bool whole =
      BrotliDecoderDecompress(in.size(), in.data(), &size, out.data()) ==
      BROTLI_DECODER_RESULT_SUCCESS;
  out = out.first(size);
  return whole;
}

}  // namespace

Refusal TooLarge(size_t limit) {
  return {absl::ResourceExhaustedError(
              fmt::format("the body is over {} KiB", limit >> 10)),
          413};
}

Refusal Decode(Request& request, size_t limit) {
  const std::string encoding =
      absl::AsciiStrToLower(ToAbsl(request.Header("content-encoding")));
  if (encoding.empty() || encoding == "identity") return {};
  if (encoding != "gzip" && encoding != "deflate" && encoding != "br")
    return {absl::UnimplementedError(
                "content-encoding: must be gzip, deflate, br or identity"),
            415};

  // Only the pages that are written to take up memory.
  const auto room = std::make_unique_for_overwrite<uint8_t[]>(limit + 1);
  std::span out(room.get(), limit + 1);
  const std::span in(reinterpret_cast<uint8_t*>(request.body.data()),
                     request.body.size());
  const bool whole = encoding == "br" ? Unbrotli(in, out) : Inflate(in, out);
  if (out.size() > limit) return TooLarge(limit);
  if (!whole) return {Invalid("the body is not in the encoding {}", encoding)};
  request.body.assign(out.begin(), out.end());
  return {};
}

}  // namespace postern::http
