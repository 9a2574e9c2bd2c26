#include "rules/api/fixes/support_headers.h"

#include "code/support_header.h"

#include <fmt/format.h>

namespace culift {

void fixBySupportHeader(const ApiFixer &fixer) {
  const auto &[unit, reference, api, successor] = fixer.use;
  if (fixer.project.settings.to < successor.since)
    return fixer.decline(fmt::format("the port needs CUDA {}", successor.since->str()));
  fixer.propose(fmt::format("define it in {}, on today's calls", successor.replacement), {});
  fixer.draft.includes.emplace_back(reference.span, successor.replacement);
}

void supplySupportHeaders(const Project &project, std::vector<Finding> &findings, const std::set<Path> &users) {
  std::map<std::string, std::vector<Finding>> byHeader;
  for (Finding &finding : std::exchange(findings, {})) {
    const std::optional<Api> api = finding.fix ? findApi(finding.subject) : std::nullopt;
    const Successor successor = api ? successorOf(*api) : Successor();
    (successor.fix == Successor::Fix::Support ? byHeader[successor.replacement] : findings)
        .push_back(std::move(finding));
  }
  for (auto &[name, served] : byHeader) {
    const std::string asset = "rules/api/assets/" + name;
    SupportHeader(project, asset).supply(served, users);
    std::ranges::move(served, std::back_inserter(findings));
  }
}

} // namespace culift
