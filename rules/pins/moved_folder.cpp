#include "rules/pins/old_strings.h"

namespace culift::rules {

Rule movedFolder() {
  return {[](const Project &project) { return findOldStrings(project, "moved-folder"); }};
}

} // namespace culift::rules
