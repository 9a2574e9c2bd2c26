#include "program/device_links.h"

#include "model/cmake_facts.h"
#include "program/gpu_code.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>
#include <set>

namespace culift {

bool runsDeviceLinker(const Step &step) {
  const bool isFinal = step.action == Action::Executable || step.action == Action::SharedLibrary;
  return step.action == Action::DeviceLink ||
         (isFinal && step.driver == Driver::Nvcc && !step.option("no-device-link"));
}

std::vector<Link> deviceLinksIn(const LinkGraph &graph, const Link &link) {
  std::vector<Link> links;
  for (const LinkItem &item : link.items)
    if (item.kind == LinkItem::Kind::DeviceLinkObject)
      links.push_back(graph.open(*item.madeBy, link.condition));
  return links;
}

bool holdsObject(const Link &link, const LinkItem &object) {
  return llvm::any_of(link.items, [&](const LinkItem &item) {
    return item.source && object.source && item.source->file == object.source->file;
  });
}

std::vector<const LinkItem *> findNotDeviceLinked(const LinkGraph &graph, const Link &link,
                                                  llvm::function_ref<bool(const Step &)> rdc) {
  if (!link.isFinal() || runsDeviceLinker(*link.step))
    return {};
  const std::vector<Link> deviceLinks = deviceLinksIn(graph, link);
  std::vector<const LinkItem *> objects;
  for (const LinkItem &item : link.items)
    if (item.isCuda() && rdc(*item.madeBy) && !isUnusedMember(link, item) &&
        llvm::none_of(deviceLinks, [&](const Link &each) { return holdsObject(each, item); }))
      objects.push_back(&item);
  return objects;
}

bool differInArchitectures(std::span<const LinkItem *const> objects) {
  const auto numbersOf = [](const LinkItem *object) {
    std::set<int> numbers;
    for (const CodeRequest &request : object->madeBy->codeRequests)
      for (const GpuCode &code : codeOf(request))
        numbers.insert(code.number);
    return numbers;
  };
  return !llvm::all_equal(llvm::map_range(objects, numbersOf));
}

bool isSystemLibrary(const LinkItem &item) {
  static const llvm::Regex names(R"(^(cu|nv|npp|nccl|(m|dl|rt|pthread|gomp|stdc\+\+)$))");
  return item.input->kind == Input::Kind::LibraryName && names.match(item.input->text.str());
}

bool isDeviceRuntime(const LinkItem &item) { return item.input->text.str().find("cudadevrt") != std::string::npos; }

bool isUnusedMember(const Link &link, const LinkItem &item) {
  const auto mayBeRuntime = [](const LinkItem &each) {
    return each.kind == LinkItem::Kind::SharedLibrary || llvm::StringRef(each.input->text.str()).contains("cudart") ||
           !each.input->text.isKnown();
  };
  // CMake adds the runtime by itself.
  return !item.archive.empty() && link.step->action == Action::Executable && link.step->driver != Driver::Nvcc &&
         !link.step->command.cmakeTarget && !link.step->hasUnknownWords && llvm::none_of(link.items, mayBeRuntime);
}

bool hasOpaqueObjects(const LinkGraph &graph, const Link &link) {
  const auto isOpaque = [](const Link &each) {
    return each.step->hasUnknownWords || llvm::any_of(each.items, [](const LinkItem &item) {
             return item.kind == LinkItem::Kind::Archive ? item.madeBy && item.madeBy->hasUnknownWords
                                                         : item.kind == LinkItem::Kind::Object && !item.madeBy;
           });
  };
  return isOpaque(link) || llvm::any_of(deviceLinksIn(graph, link), isOpaque);
}

std::string nameAsInput(const Step &step, const LinkItem &object) {
  const Path file = object.archive.empty() ? object.file : object.archive;
  return (file.empty() ? object.source->file : file).relativeTo(step.command.directory);
}

std::string nameOf(const Link &link) {
  const Command &command = link.step->command;
  if (command.cmakeTarget)
    return command.cmakeTarget->name;
  return link.step->output.empty() ? "the program" : std::string(link.step->output.name());
}

} // namespace culift
