#include "cli/analysis.h"
#include "cli/print_findings.h"

namespace culift {

Subcommand checkCommand() {
  const auto flags = std::make_shared<ProjectFlags>();
  return {"check", "Report what the upgrade breaks", flags->flags(), [flags]() -> llvm::Expected<Outcome> {
            llvm::Expected<Request> request = makeRequest(*flags);
            if (!request)
              return request.takeError();
            const Files files;
            return printFindings(*request, files, analyze(*request, files).findings);
          }};
}

} // namespace culift
