#include "builds/cmake/generate/usage.h"

#include "builds/target_machine.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::cmake {

using Kind = Target::Kind;

namespace {

/// What the target of a package is known to add.
Words includeFoldersOf(llvm::StringRef item, const Directory &directory) {
  const auto [package, member] = item.split("::");
  // A current CMake gives these targets the cccl folder too.
  if (package == "CUDA")
    return splitList(directory.variables["CUDAToolkit_INCLUDE_DIRS"] +
                     TracedText(fmt::format(";{}/include/cccl", kToolkitFolder)));
  // These are, or bring along, Thrust, CUB and libcu++.
  if (!member.empty() && llvm::is_contained({"CCCL", "Thrust", "CUB", "libcudacxx", "rmm", "raft", "cudf"}, package))
    return {TracedText(fmt::format("{}/include/cccl", kToolkitFolder))};
  return {};
}

} // namespace

const Words &Usage::linkedItems(const Subject &subject) {
  const auto [entry, isNew] = linkedItems_.try_emplace({subject.target, subject.isLinking, subject.language});
  if (!isNew)
    return entry->second;
  Words found;
  llvm::StringSet<> seen;
  Words pending = evaluateList(subject.target->properties["LINK_LIBRARIES"], subject);
  for (size_t next = 0; next < pending.size(); ++next) {
    const Target *linked = project_.findTarget(pending[next].str());
    if (linked == subject.target || !seen.insert(linked ? linked->name : pending[next].str()).second)
      continue;
    found.push_back(pending[next]);
    if (!linked)
      continue;
    llvm::append_range(pending, evaluateList(linked->properties["INTERFACE_LINK_LIBRARIES"], subject));
    if (subject.isLinking && (linked->kind == Kind::Static || linked->kind == Kind::Object))
      llvm::append_range(pending, evaluateList(linked->properties["LINK_LIBRARIES"], subject));
  }
  return entry->second = std::move(found);
}

Words Usage::collect(const std::string &property, const Subject &subject) {
  const Target &target = *subject.target;
  Words items;
  if (property == "COMPILE_DEFINITIONS")
    items = evaluateList(target.directory->properties[property], subject);
  llvm::append_range(items, evaluateList(target.properties[property], subject));
  for (const TracedText &item : linkedItems(subject)) {
    if (const Target *linked = project_.findTarget(item.str()))
      llvm::append_range(items, evaluateList(linked->properties["INTERFACE_" + property], subject));
    else if (property == "INCLUDE_DIRECTORIES")
      llvm::append_range(items, includeFoldersOf(item.str(), *target.directory));
  }
  return items;
}

TracedText Usage::outputOf(const Target &target) {
  const Properties &properties = target.properties;
  if (target.isImported)
    return properties.has("IMPORTED_LOCATION") ? properties["IMPORTED_LOCATION"]
                                               : TracedText("-l") + TracedText::unknown(target.declaration);
  // The link graph only needs a name that is the same everywhere, so what is unknown falls back on the default.
  const auto property = [&](std::string_view name, std::string_view otherwise) {
    const TracedText value = evaluate(properties[name], {&target});
    return properties.has(name) && value.isKnown() ? value.str() : std::string(otherwise);
  };
  const bool isProgram = target.kind == Kind::Executable;
  const bool isArchive = target.kind == Kind::Static;
  const std::string folder = property(isProgram   ? "RUNTIME_OUTPUT_DIRECTORY"
                                      : isArchive ? "ARCHIVE_OUTPUT_DIRECTORY"
                                                  : "LIBRARY_OUTPUT_DIRECTORY",
                                      ".");
  const std::string name = property("PREFIX", isProgram ? "" : "lib") + property("OUTPUT_NAME", target.name) +
                           (isProgram   ? ""
                            : isArchive ? ".a"
                                        : ".so");
  return TracedText((target.directory->binary / folder / name).str());
}

} // namespace culift::cmake
