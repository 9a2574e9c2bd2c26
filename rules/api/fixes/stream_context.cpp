#include "knowledge/signatures.h"
#include "rules/api/fixes/fixer.h"

#include <algorithm>
#include <utility>

#include "model/file_kinds.h"
#include "text/file_index.h"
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

constexpr std::string_view kChosenStream = "nppChosenStream";

/// Weak, so that the copies of all units are one variable, in C too.
Helper chosenStreamHelper() {
  return {std::string(kChosenStream),
          fmt::format(
              "/* The stream that nppSetStream chose for the whole process. */\n"
              "#ifdef _MSC_VER\n__declspec(selectany)\n#else\n__attribute__((weak))\n#endif\ncudaStream_t {} = 0;\n",
              kChosenStream),
          "npp.h"};
}

/// NPP kept one stream for the whole process, so a call anywhere may decide where this one runs.
bool choosesStream(const Project &project) {
  return llvm::any_of(project.inventory->files, [&](Path file) {
    return isSourceFile(file) && (indexOf(project.files, file).mentions("nppSetStream") ||
                                  indexOf(project.files, file).mentions(kChosenStream));
  });
}

void addHelper(const ApiFixer &fixer, std::string_view result, const std::string &name, std::string_view parameters,
               std::string_view comment, const std::string &body) {
  const Span use = fixer.use.reference.span;
  if (body.find(kChosenStream) != std::string::npos)
    fixer.draft.helpers.emplace_back(use, chosenStreamHelper());
  fixer.draft.helpers.emplace_back(
      use, Helper{name,
                  fmt::format("/* {} */\nstatic inline {} {}({})\n{{\n{}}}\n", comment, result, name, parameters, body),
                  "npp.h"});
}

void addContextHelper(const ApiFixer &fixer, std::string_view result, const std::string &name,
                      std::string_view parameters, std::string_view ending) {
  const bool isChosen = choosesStream(fixer.project);
  addHelper(fixer, result, name, parameters,
            fmt::format("The {} stream of the current device, which NPP used where it was given no context.",
                        isChosen ? "chosen" : "default"),
            fmt::format(
                "{}{}{}", kDescribeDevice,
                isChosen ? fmt::format("\tcontext.hStream = {0};\n\tcudaStreamGetFlags({0}, &context.nStreamFlags);\n",
                                       kChosenStream)
                         : "",
                ending));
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
  const std::string helper = "defaultNppContext";
  fixer.propose(fmt::format("call '{}' on the stream that NPP would have used", successor.replacement),
                {{reference.span, successor.replacement},
                 {endOfArguments(fixer.tokens, reference.call), fmt::format(", {}()", helper)}});
  addContextHelper(fixer, "NppStreamContext", helper, "void", "\treturn context;\n");
}

std::string callHelperInstead(const ApiFixer &fixer, std::string name, std::string summary) {
  fixer.propose(std::move(summary), {{fixer.use.reference.span, name}});
  return name;
}

} // namespace

void fixStreamContext(const ApiFixer &fixer) {
  const std::string &name = fixer.use.reference.name;
  if (name == "nppSetStream")
    addHelper(fixer, "NppStatus",
              callHelperInstead(fixer, "chooseNppStream", "keep the stream in a variable of the program"),
              "cudaStream_t stream",
              "Earlier work ends first. The stream that is left may be gone, so the wait is for the device.",
              fmt::format("\tif (stream != {0} && cudaDeviceSynchronize() != cudaSuccess) return NPP_ERROR;\n\t{0} = "
                          "stream;\n\treturn NPP_SUCCESS;\n",
                          kChosenStream));
  else if (name == "nppGetStream")
    addHelper(fixer, "cudaStream_t",
              callHelperInstead(fixer, "currentNppStream", "read the stream from a variable of the program"), "void",
              "nppGetStream as it was.", fmt::format("\treturn {};\n", kChosenStream));
  else if (name == "nppGetStreamContext")
    addContextHelper(
        fixer, "NppStatus",
        callHelperInstead(fixer, "fillDefaultNppContext", "fill in the context of the stream that NPP would have used"),
        "NppStreamContext *result",
        "\t*result = context;\n\treturn context.nMultiProcessorCount > 0 ? NPP_SUCCESS : NPP_ERROR;\n");
  else
    passContext(fixer);
}

} // namespace culift
