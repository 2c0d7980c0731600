#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>

#include <map>
#include <string>

// The process's Prometheus metrics. Thread-safe.
//
// Each function returns the series with that name and those labels, which is
// made on first use and lasts as long as the process. Finding one takes a lock
// and several allocations, so code that runs per delivery keeps the reference.
//
// A label's values must come from a set that is fixed in the code or the
// settings: never a tenant, an endpoint, an event type or anything else that
// callers choose.

namespace postern::metrics {

using Labels = std::map<std::string, std::string>;

prometheus::Counter& Counter(const std::string& name, const std::string& help,
                             const Labels& labels = {});

prometheus::Gauge& Gauge(const std::string& name, const std::string& help,
                         const Labels& labels = {});

// Takes a gauge's series out, when what it measured has gone.
void RemoveGauge(const std::string& name, const std::string& help,
                 const Labels& labels);

// A histogram of seconds, with buckets from a millisecond to an hour.
prometheus::Histogram& Latency(const std::string& name, const std::string& help,
                               const Labels& labels = {});

// Every series, in Prometheus's text format.
std::string Exposition();

}  // namespace postern::metrics
