#include "rules/rewrite/option_findings.h"

namespace culift::rules {

Rule removedOption() {
  return {{.name = "removed-option",
           .summary = "The build passes nvcc an option that the target rejects.",
           .why = "nvcc stops with `Unknown option`, or refuses the value. Only options that can reach a command are "
                  "reported, at the place where they were written.\n\n"
                  "The fix drops the option or writes its successor. It is unsafe where the program then works "
                  "differently, as without `-deviceemu` or `-m32`. `-m32` also leaves the host commands of the same "
                  "program.",
           .language = "make",
           .before = "NVCCFLAGS = -O2 -Xptxas -abi=no -std=c++0x\n",
           .after = "NVCCFLAGS = -O2 -std=c++11\n"},
          [](const Project &project) { return findOldOptions(project, Severity::Error); }};
}

} // namespace culift::rules
