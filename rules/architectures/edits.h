#pragma once

#include "builds/edit/list_edits.h"
#include "program/gpu_code.h"

namespace culift {

/// Writes another number where the name's was written, in the same form: 75, 7.5 or Turing.
std::optional<Edit> renumber(const Files &files, const Step &step, const ArchitectureName &name, int number);

/// The same for a number that is put together, as in sm_$(MAJOR)$(MINOR). Nothing if another number shares a part.
std::optional<Edits> renumberParts(const Files &files, const BuildFacts &build, const Step &step,
                                   const ArchitectureName &name, int number);

/// Removes a whole request: its options, or the item of the list that it is made from.
std::optional<Edits> dropRequest(const Files &files, const Step &step, const CodeRequest &request);
/// Drops an item that a list needs only for its PTX, and has the list's own item for `number` carry that.
std::optional<Edits> handOverPtx(const Files &files, const Step &step, const CodeRequest &request, int number);

/// Replaces a name for a whole group, such as FindCUDA's Common, with its members among `wanted`.
std::optional<Edit> spellOutGroup(const Files &files, const Step &step, const ArchitectureName &name,
                                  std::span<const GpuCode> wanted);

/// Removes one name from a request's list of code.
std::optional<Edits> dropCode(const Files &files, const Step &step, const ArchitectureName &name);

/// Makes a request for machine code embed its PTX as well.
std::optional<Edit> addPtx(const Files &files, const Step &step, const CodeRequest &request);

} // namespace culift
