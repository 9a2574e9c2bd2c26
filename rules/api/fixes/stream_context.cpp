#include "knowledge/signatures.h"
#include "rules/api/fixes/fixer.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace culift {
namespace {

/// The fields are not listed in braces, since releases differ in how many there are.
constexpr std::string_view kDescribeDevice =
    "\tstatic NppStreamContext blank;\n"
    "\tNppStreamContext context = blank;\n"
    "\tint device = 0, shared = 0;\n"
    "\tcudaGetDevice(&device);\n"
    "\tcudaDeviceGetAttribute(&context.nMultiProcessorCount, cudaDevAttrMultiProcessorCount, device);\n"
    "\tcudaDeviceGetAttribute(&context.nMaxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor, device);\n"
    "\tcudaDeviceGetAttribute(&context.nMaxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock, device);\n"
    "\tcudaDeviceGetAttribute(&context.nCudaDevAttrComputeCapabilityMajor, cudaDevAttrComputeCapabilityMajor, "
    "device);\n"
    "\tcudaDeviceGetAttribute(&context.nCudaDevAttrComputeCapabilityMinor, cudaDevAttrComputeCapabilityMinor, "
    "device);\n"
    "\tcudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlock, device);\n"
    "\tcontext.nCudaDeviceId = device;\n"
    "\tcontext.nSharedMemPerBlock = (size_t)shared;\n";

Helper contextHelper(std::string_view result, const std::string &name, std::string_view parameters,
                     std::string_view ending) {
  return {name,
          fmt::format("/* The default stream of the current device, which NPP used where it was given no context. */\n"
                      "static inline {} {}({})\n{{\n{}{}}}\n",
                      result, name, parameters, kDescribeDevice, ending),
          "npp.h"};
}

/// NPP kept one stream for the whole process, so a call anywhere may decide where this one runs.
bool choosesStream(const Project &project) {
  return std::ranges::any_of(project.sources.units, [](const Unit &unit) {
    return std::ranges::any_of(unit.references, [](const Reference &each) { return each.name == "nppSetStream"; });
  });
}

/// C would take the old pointer with a mere warning, and NPP would write past its object.
std::optional<int> outdatedArgument(const ApiFixer &fixer) {
  const std::vector<Argument> &arguments = fixer.use.reference.arguments;
  for (const OldSignature &old : oldSignatures(fixer.use.successor.replacement))
    if (old.changed <= fixer.project.settings.to && old.position > 0 &&
        std::cmp_less_equal(old.position, arguments.size()) && arguments[old.position - 1].type == old.oldType)
      return old.position;
  return std::nullopt;
}

Span endOfArguments(NearbyTokens &tokens, Span call) {
  const Span closing{call.file, call.end() - 1, 1};
  const Token &last = tokens.before(closing).back();
  return last.inDirective ? closing.atStart() : last.span.atEnd();
}

void passContext(const ApiFixer &fixer) {
  const auto &[unit, reference, api, successor] = fixer.use;
  if (!reference.call)
    return fixer.decline("this is no call that is written out in one place, so add the context wherever it is called");
  if (const std::optional<int> position = outdatedArgument(fixer))
    return fixer.decline(
        fmt::format("argument {} now points to a size_t; declare that variable as one, and fix again", *position));
  const Helper helper = contextHelper("NppStreamContext", "defaultNppContext", "void", "\treturn context;\n");
  fixer.propose(fmt::format("call '{}' on the default stream", successor.replacement),
                {{reference.span, successor.replacement},
                 {endOfArguments(fixer.tokens, reference.call), fmt::format(", {}()", helper.name)}});
  fixer.draft.helpers.emplace_back(reference.span, helper);
}

void fillContext(const ApiFixer &fixer) {
  const Helper helper =
      contextHelper("NppStatus", "fillDefaultNppContext", "NppStreamContext *result",
                    "\t*result = context;\n\treturn context.nMultiProcessorCount > 0 ? NPP_SUCCESS : NPP_ERROR;\n");
  fixer.propose("fill in the context of the default stream", {{fixer.use.reference.span, helper.name}});
  fixer.draft.helpers.emplace_back(fixer.use.reference.span, helper);
}

} // namespace

void fixStreamContext(const ApiFixer &fixer) {
  if (choosesStream(fixer.project))
    return fixer.decline("the project calls nppSetStream, so this may run on another stream than the default\n"
                         "keep an NppStreamContext for each stream, with that stream in hStream, and pass it here");
  if (fixer.use.successor.replacement.empty())
    fillContext(fixer);
  else
    passContext(fixer);
}

} // namespace culift
