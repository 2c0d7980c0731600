#pragma once

#include <absl/time/time.h>
#include <google/protobuf/duration.pb.h>
#include <google/protobuf/timestamp.pb.h>

namespace postern {

inline absl::Duration FromProto(const google::protobuf::Duration& duration) {
  return absl::Seconds(duration.seconds()) +
         absl::Nanoseconds(duration.nanos());
}

inline absl::Time FromProto(const google::protobuf::Timestamp& time) {
  return absl::FromUnixSeconds(time.seconds()) +
         absl::Nanoseconds(time.nanos());
}

// These two return what a set_allocated_ setter takes. An infinite time gives
// null, which leaves the field unset.
inline google::protobuf::Timestamp* NewTimestamp(absl::Time time) {
  if (time == absl::InfinitePast() || time == absl::InfiniteFuture())
    return nullptr;
  const timespec parts = absl::ToTimespec(time);
  auto* timestamp = new google::protobuf::Timestamp;
  timestamp->set_seconds(parts.tv_sec);
  timestamp->set_nanos(static_cast<int>(parts.tv_nsec));
  return timestamp;
}

inline google::protobuf::Duration* NewDuration(absl::Duration length) {
  const timespec parts = absl::ToTimespec(length);
  auto* duration = new google::protobuf::Duration;
  duration->set_seconds(parts.tv_sec);
  duration->set_nanos(static_cast<int>(parts.tv_nsec));
  return duration;
}

}  // namespace postern
