#include "libs/common/platform/metrics/metrics.h"

#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace postern::metrics {
namespace {

// Never destroyed, since threads may still count while the process exits.
prometheus::Registry& Registry() {
  static auto* const kRegistry = new prometheus::Registry;
  return *kRegistry;
}

}  // namespace

prometheus::Counter& Counter(const std::string& name, const std::string& help,
                             const Labels& labels) {
  return prometheus::BuildCounter()
      .Name(name)
      .Help(help)
      .Register(Registry())
      .Add(labels);
}

prometheus::Gauge& Gauge(const std::string& name, const std::string& help,
                         const Labels& labels) {
  return prometheus::BuildGauge()
      .Name(name)
      .Help(help)
      .Register(Registry())
      .Add(labels);
}

void RemoveGauge(const std::string& name, const std::string& help,
                 const Labels& labels) {
  auto& family =
      prometheus::BuildGauge().Name(name).Help(help).Register(Registry());
  family.Remove(&family.Add(labels));
}

prometheus::Histogram& Latency(const std::string& name, const std::string& help,
                               const Labels& labels) {
  const prometheus::Histogram::BucketBoundaries buckets{
      0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5,
      1,     2.5,   5,    15,    60,   300, 3600};
  return prometheus::BuildHistogram()
      .Name(name)
      .Help(help)
      .Register(Registry())
      .Add(labels, buckets);
}

std::string Exposition() {
  return prometheus::TextSerializer().Serialize(Registry().Collect());
}

}  // namespace postern::metrics
