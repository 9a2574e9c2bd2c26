#include "builds/command/options.h"

#include <llvm/ADT/StringExtras.h>

namespace culift {

namespace {

constexpr std::string_view kListPunctuation = ",[]\"'\\ ";

std::optional<ArchitectureName> parseArchitecture(const TracedText &text) {
  ArchitectureName name{.text = text};
  llvm::StringRef rest = text.str();
  if (rest.consume_front("compute_"))
    name.kind = ArchitectureName::Kind::Virtual;
  else if (rest.consume_front("lto_"))
    name.kind = ArchitectureName::Kind::Lto;
  else if (!rest.consume_front("sm_"))
    return std::nullopt;
  const llvm::StringRef digits = rest.take_while(llvm::isDigit);
  name.suffix = rest.drop_front(digits.size());
  if (digits.getAsInteger(10, name.number) || name.suffix.size() > 1 || !llvm::all_of(name.suffix, llvm::isLower))
    return std::nullopt;
  name.digits = text.substr(text.size() - rest.size(), digits.size());
  return name;
}

void setArch(CodeRequest &request, const TracedText &value) {
  const TracedText text = trim(value, kListPunctuation);
  request.arch = parseArchitecture(text);
  if (text.str() == "native" || text.str() == "all" || text.str() == "all-major")
    request.keyword = text.str();
}

void addCode(CodeRequest &request, const TracedText &list) {
  for (const TracedText &item : splitAt(list, kListPunctuation))
    if (auto name = parseArchitecture(item))
      request.code.push_back(std::move(*name));
}

/// "arch=compute_80,code=[sm_80,compute_80]", with the keys in any order.
CodeRequest parseSpecification(const Option &option) {
  CodeRequest request{.options = {option}};
  for (const TracedText &item : splitAt(option.value, kListPunctuation)) {
    if (item.str().starts_with("arch="))
      setArch(request, item.substr(5));
    else
      addCode(request, item.str().starts_with("code=") ? item.substr(5) : item);
  }
  return request;
}

} // namespace

std::vector<CodeRequest> codeRequestsOf(std::span<const Option> options) {
  std::vector<CodeRequest> requests;
  const Option *arch = nullptr;
  CodeRequest paired;
  for (const Option &option : options) {
    if (option.name == "generate-code") {
      requests.push_back(parseSpecification(option));
    } else if (option.name == "gpu-architecture") {
      arch = &option;
    } else if (option.name == "gpu-code") {
      addCode(paired, option.value);
      paired.options.push_back(option);
    }
  }
  if (arch) {
    setArch(paired, arch->value);
    paired.options.insert(paired.options.begin(), *arch);
  }
  if (!paired.options.empty())
    requests.insert(requests.begin(), std::move(paired));
  return requests;
}

} // namespace culift
