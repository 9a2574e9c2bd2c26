#include "rules/api/fixes/call_wrappers.h"

#include "code/version_guard.h"
#include "knowledge/signatures.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

std::string joined(const Wrapper &wrapper, std::string_view Wrapper::Parameter::*part) {
  return llvm::join(llvm::map_range(wrapper.parameters, [&](const auto &each) { return llvm::StringRef(each.*part); }),
                    ", ");
}

std::string linesOf(const Wrapper::Body &body) {
  std::string lines;
  for (const std::string_view statement : body.statements)
    lines += fmt::format("\t{};\n", statement);
  return lines;
}

/// A branch for each release that may build the code.
std::string bodyOf(const Wrapper &wrapper, std::string_view function, std::string_view library,
                   const Settings &settings) {
  std::string branches;
  std::string oldest = fmt::format("\treturn {}({});\n", function, joined(wrapper, &Wrapper::Parameter::name));
  for (const Wrapper::Body &body : wrapper.bodies) {
    if (!needsGuard(settings, body.since)) {
      oldest = linesOf(body);
      break;
    }
    branches += fmt::format("{} {}\n{}", branches.empty() ? "#if" : "#elif",
                            versionTest(library, body.since)->atLeast(), linesOf(body));
  }
  return branches.empty() ? oldest : fmt::format("{}#else\n{}#endif\n", branches, oldest);
}

} // namespace

void callThroughWrapper(const Project &project, const Reference &call, std::string_view library, Draft &draft) {
  const std::vector<Wrapper> wrappers = wrappersFor(call.name);
  const auto wrapper =
      std::ranges::find_if(wrappers, [&](const Wrapper &each) { return each.accepts(call.arguments.size()); });
  if (wrapper == wrappers.end() || !call.isCall)
    return;
  std::string defaults;
  for (const Wrapper::Parameter &parameter : llvm::drop_begin(wrapper->parameters, call.arguments.size()))
    defaults += fmt::format(", {}", parameter.defaultValue);
  if (call.isPasted || call.hasTemplateArguments || (!defaults.empty() && !call.call)) {
    draft.finding.manual = fmt::format("the call is not written out in one place, so make it do this:\n{}",
                                       linesOf(wrapper->bodies.front()));
    return;
  }

  Fix fix = {fmt::format("call it through {}, a wrapper with the old parameters", wrapper->name),
             {{call.span, std::string(wrapper->name)}}};
  if (!defaults.empty()) {
    const Span last = call.arguments.back().span;
    fix.edits.push_back({last ? last.atEnd() : Span{call.call.file, call.call.end() - 1, 0}, defaults});
  }
  draft.finding.fix = std::move(fix);
  const Version changed = wrapper->bodies.back().since;
  draft.helpers.emplace_back(
      call.span, Helper{std::string(wrapper->name),
                        fmt::format("/* {} as it was before CUDA {}. */\nstatic inline {} {}({})\n{{\n{}}}\n",
                                    call.name, changed.str(), wrapper->result, wrapper->name,
                                    joined(*wrapper, &Wrapper::Parameter::declaration),
                                    bodyOf(*wrapper, call.name, library, project.settings)),
                        std::string(versionTest(library, changed)->header)});
}

} // namespace culift
