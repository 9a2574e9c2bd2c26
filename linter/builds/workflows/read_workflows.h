#pragma once

#include "builds/reading.h"

namespace culift {

/// Reads each job of GitHub's and GitLab's workflows once for each entry of its matrix, and the images of Compose
/// files.
Reading readWorkflows(const BuildContext &context);

} // namespace culift
