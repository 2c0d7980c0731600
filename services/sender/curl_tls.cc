#include "services/sender/curl_tls.h"

#include <string>

namespace postern::sender {
namespace {

void SetBlob(CURL* easy, CURLoption option, const std::string& pem) {
  if (pem.empty()) return;
  curl_blob blob{const_cast<char*>(pem.data()), pem.size(), CURL_BLOB_COPY};
  curl_easy_setopt(easy, option, &blob);
}

}  // namespace

void SetTls(CURL* easy, const Egress& egress, const v1::Tls& tls) {
  // With a CA path, libcurl parses the bundle anew for every connection.
  curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
  curl_easy_setopt(easy, CURLOPT_PROXY_CAPATH, nullptr);
  if (const std::string& bundle = egress.ca_bundle(); !bundle.empty()) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, bundle.c_str());
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, bundle.c_str());
  }
  if (!tls.ca_certificates().empty())
    curl_easy_setopt(easy, CURLOPT_CAINFO, nullptr);
  SetBlob(easy, CURLOPT_CAINFO_BLOB, tls.ca_certificates());
  SetBlob(easy, CURLOPT_SSLCERT_BLOB, tls.client_certificate());
  SetBlob(easy, CURLOPT_SSLKEY_BLOB, tls.client_key());
}

}  // namespace postern::sender
