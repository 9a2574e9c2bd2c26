#include "program/gpu_code.h"

#include "knowledge/releases.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {

bool GpuCode::runsOn(int gpu) const {
  const Architecture *built = findArchitecture(number);
  if (suffix == "a" || (!isPtx && built && built->isTegra))
    return gpu == number;
  return gpu >= number && ((isPtx && suffix.empty()) || gpu / 10 == number / 10);
}

std::vector<GpuCode> codeOf(const CodeRequest &request) {
  std::vector<GpuCode> code;
  code.reserve(request.code.size());
  for (const ArchitectureName &name : request.code)
    code.push_back({name.number, name.suffix, name.kind == ArchitectureName::Kind::Virtual, &request, &name});
  if (!code.empty() || !request.arch)
    return code;
  const ArchitectureName &name = *request.arch;
  if (name.kind != ArchitectureName::Kind::Virtual)
    code.push_back({name.number, name.suffix, false, &request, &name});
  // -arch=sm_90a brings portable PTX as well.
  code.push_back({name.number, name.kind == ArchitectureName::Kind::Virtual ? name.suffix : "", true, &request, &name});
  return code;
}

std::optional<std::vector<GpuCode>> codeOf(const Step &step, Version toolkit) {
  if (step.hasUnknownWords || llvm::any_of(step.codeRequests, [](const CodeRequest &each) { return !each.arch; }))
    return std::nullopt;
  std::vector<GpuCode> code;
  for (const CodeRequest &request : step.codeRequests)
    llvm::append_range(code, codeOf(request));
  if (const Release *release = findRelease(toolkit); release && code.empty())
    code = {{release->defaultArchitecture, "", false}, {release->defaultArchitecture, "", true}};
  return code;
}

bool anyRunsOn(std::span<const GpuCode> code, int gpu) {
  return llvm::any_of(code, [&](const GpuCode &each) { return each.runsOn(gpu); });
}

std::vector<const ArchitectureName *> namesIn(const CodeRequest &request) {
  std::vector<const ArchitectureName *> names;
  if (request.arch)
    names.push_back(&*request.arch);
  for (const ArchitectureName &name : request.code)
    names.push_back(&name);
  return names;
}

Span siteOf(const ArchitectureName &name) {
  const Span first = name.digits.origin();
  const Span last = name.digits.pieces().back().origin;
  const bool isDotted = last.file == first.file && last.offset == first.end() + 1;
  return isDotted ? first.through(last) : first;
}

bool compilesDeviceCode(const Step &step) {
  return step.driver == Driver::Nvcc && step.action != Action::Other &&
         llvm::any_of(step.inputs, [](const Input &input) {
           return input.kind == Input::Kind::Source && input.language == Language::Cuda;
         });
}

std::string spellArchitectures(std::span<const int> numbers) {
  std::string text;
  for (const auto [index, number] : llvm::enumerate(numbers))
    text += fmt::format("{}sm_{}", index == 0 ? "" : index + 1 == numbers.size() ? " and " : ", ", number);
  return text;
}

} // namespace culift
