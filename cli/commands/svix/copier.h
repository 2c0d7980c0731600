#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>
#include <vector>

#include "cli/calls.h"
#include "cli/client.h"
#include "cli/commands/svix/source.h"
#include "postern/svix/application.pb.h"
#include "postern/svix/endpoint.pb.h"
#include "postern/svix/event_type.pb.h"
#include "postern/v1/catalog.pb.h"
#include "postern/v1/endpoint.pb.h"
#include "postern/v1/tenant.pb.h"

namespace postern::cli {

// Makes Postern's types, tenants and endpoints match Svix's. It names each that
// Postern refuses, and carries on.
class SvixCopier {
 public:
  struct Counts {
    void Add(bool fresh, bool differs) {
      int& existing = differs ? updated : unchanged;
      ++(fresh ? created : existing);
    }
    int total() const { return created + updated + unchanged + refused; }

    int created = 0;
    int updated = 0;
    int unchanged = 0;
    int refused = 0;
  };

  SvixCopier(SvixSource& source, const Client& client, bool dry_run)
      : source_(source), client_(client), dry_run_(dry_run) {}

  absl::Status Run();

  Counts types;
  Counts applications;
  Counts endpoints;

 private:
  // By imported id.
  using Imported = std::map<std::string, v1::Endpoint>;

  absl::Status ReadPostern();
  absl::Status CopyType(const svix::EventType& given);
  absl::Status CopyApplication(const svix::Application& given);
  // Returns its tenant.
  absl::StatusOr<std::string> Register(const svix::Application& given);
  absl::Status CopyEndpoints(const std::string& application,
                             const std::string& tenant);
  // Takes each uid from the endpoint that Svix has passed it on from.
  absl::Status FreeUids(Imported& imported,
                        const std::vector<v1::Endpoint>& fetched);
  // `before` is what an earlier run has made of it, or empty.
  absl::StatusOr<v1::Endpoint> Fetch(const std::string& path,
                                     const svix::Endpoint& given,
                                     const v1::Endpoint& before);
  absl::StatusOr<bool> IsTransformed(const std::string& path);
  absl::Status Save(const v1::Endpoint& endpoint);
  void ShowProgress();

  SvixSource& source_;
  const Client& client_;
  const bool dry_run_;
  Ticker ticker_;

  // What Postern had at the start.
  std::map<std::string, v1::EventType> types_;
  // By application id.
  std::map<std::string, v1::Tenant> tenants_;
  // Each tenant's application id.
  std::map<std::string, std::string> holders_;
  // By tenant. Each is taken out once it is seen in Svix.
  std::map<std::string, Imported> unseen_;
};

}  // namespace postern::cli
