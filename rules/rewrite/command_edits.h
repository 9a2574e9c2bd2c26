#pragma once

#include "model/build_facts.h"
#include "model/files.h"

#include <optional>
#include <vector>

namespace culift {

/// The edits that take `option` out of `step`, made where it was written, in that file's idiom. Nothing if it was
/// not written in a place that can be edited.
std::optional<std::vector<Edit>> removeOption(const Files &files, const Step &step, const Option &option);

/// The same for every definition of the macro `name`. No edits if the step does not define it.
std::optional<std::vector<Edit>> removeDefine(const Files &files, const Step &step, std::string_view name);

} // namespace culift
