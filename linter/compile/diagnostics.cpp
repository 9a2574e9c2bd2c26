#include "compile/diagnostics.h"

#include "text/matches.h"

// GCC tells how it came to a header before the error, and nvcc's front end after it.

namespace culift {

std::vector<Diagnostic> errorsIn(std::string_view output, Path root) {
  constexpr size_t kLongestLine = 2000;
  std::vector<Diagnostic> errors;
  Diagnostic way; // GCC's, up to the next error.
  bool isOpen = false;
  const auto place = [&](Diagnostic &diagnostic, const std::string &file, const std::string &line) {
    if (diagnostic.file.empty() && file.starts_with('/') && Path(file).isWithin(root)) {
      diagnostic.file = Path(file);
      llvm::to_integer(line, diagnostic.line);
    }
  };
  for (const llvm::StringRef whole : llvm::split(output, '\n')) {
    const llvm::StringRef line = whole.take_front(kLongestLine);
    std::vector<std::string> groups;
    if (line.contains("error") &&
        (matches(R"(^([^ ].*)\(([0-9]+)\): (catastrophic )?error[^:]*: (.*)$)", line, &groups) ||
         matches("^([^ ][^:]*):([0-9]+):[0-9:]* (fatal )?error: (.*)$", line, &groups))) {
      Diagnostic &error = errors.emplace_back(Diagnostic{.message = groups[4], .text = line.str()});
      place(error, groups[1], groups[2]);
      if (error.file.empty()) {
        std::tie(error.file, error.line) = std::tie(way.file, way.line);
        error.header = Path(groups[1]);
        llvm::to_integer(groups[2], error.headerLine);
      }
      if (matches("^(.*): No such file|^cannot open source file \"(.*)\"", error.message, &groups))
        error.missingHeader = groups[1] + groups[2];
      isOpen = true;
    } else if (line.starts_with("ptxas") && matches("error *: (.*)$", line, &groups)) {
      errors.push_back({.message = groups[1], .text = line.str()});
      isOpen = false;
    } else if (line.contains(": In ") || line.starts_with("In file included")) {
      way = {};
      isOpen = false;
    } else if (line.contains("): warning") || line.contains(": warning: ")) {
      isOpen = false;
    } else if (isOpen) {
      errors.back().text += "\n" + line.str();
      if (const size_t at = whole.rfind("at line ");
          at != llvm::StringRef::npos && matches("^at line ([0-9]+) of (.*)$", whole.substr(at), &groups))
        place(errors.back(), groups[2], groups[1]);
    }
    if (line.contains(" from ") &&
        (matches("^([^ ][^:]*):([0-9]+):[0-9:]* +(recursively )?required from", line, &groups) ||
         matches("from ([^:]*):([0-9]+)[:,]$", line, &groups)))
      place(way, groups[1], groups[2]);
  }
  return errors;
}

} // namespace culift
