#include "builds/cmake/language/workspace.h"

#include "builds/build_file.h"
#include "builds/cmake/language/values.h"

#include <llvm/ADT/STLExtras.h>

namespace culift::cmake {

namespace {

bool onlyReads(const Invocation &invocation) {
  static const llvm::StringSet<> readers = {"if",
                                            "elseif",
                                            "else",
                                            "endif",
                                            "while",
                                            "endwhile",
                                            "message",
                                            "mark_as_advanced",
                                            "add_compile_definitions",
                                            "target_compile_definitions"};
  return readers.contains(invocation.name);
}

} // namespace

const ListFile &Workspace::listFile(Path file) {
  const auto [entry, isNew] = files_.try_emplace(file);
  if (!isNew)
    return entry->second;
  if (llvm::Expected<std::string_view> text = readBuildFile(context_.files, file))
    entry->second = parseListFile(*text, file);
  else
    entry->second.error = {Span::whole(file), llvm::toString(text.takeError())};
  noteAssignments(entry->second);
  return entry->second;
}

const ListFile &Workspace::listFile(const TracedText &code, Span cause) {
  const auto [entry, isNew] = evaluated_.try_emplace({cause, code.str()});
  if (!isNew)
    return entry->second;
  ListFile &file = entry->second = parseListFile(code.str(), cause.file);
  for (Invocation &invocation : file.invocations) {
    invocation.span = cause;
    for (Argument &argument : invocation.arguments) {
      argument.text = code.substr(argument.text.origin().offset, argument.text.size());
      argument.span = cause;
    }
  }
  if (file.error)
    file.error->span = cause;
  return file;
}

const Pattern &Workspace::pattern(std::string_view expression) {
  return patterns_.try_emplace(expression, expression).first->second;
}

const std::vector<Path> &Workspace::list(Path folder) {
  const auto [entry, isNew] = folders_.try_emplace(folder);
  if (isNew)
    entry->second = context_.files.list(folder);
  return entry->second;
}

void Workspace::noteAssignments(const ListFile &file) {
  for (const Invocation &invocation : file.invocations) {
    if (invocation.arguments.empty() || onlyReads(invocation))
      continue;
    for (const Argument &argument : invocation.arguments)
      if (isName(argument.text.str()))
        assigned_.insert(argument.text.str());
    const std::string &name = invocation.arguments[0].text.str();
    if (const size_t reference = name.find("${"); invocation.name == "set" && reference != std::string::npos)
      assignedAffixes_.emplace(name.substr(0, reference), name.substr(name.rfind('}') + 1));
  }
  assignedAffixes_.erase({"", ""});
}

bool Workspace::mayAssign(std::string_view name) const {
  return assigned_.contains(name) || llvm::any_of(assignedAffixes_, [&](const auto &affixes) {
           return name.starts_with(affixes.first) && name.ends_with(affixes.second);
         });
}

} // namespace culift::cmake
