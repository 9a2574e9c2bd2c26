#include "code/version_guard.h"
#include "program/unit_headers.h"
#include "rules/api/fixes/fixer.h"
#include "text/file_index.h"
#include "text/placeholders.h"

#include <algorithm>

#include "knowledge/embedded.h"
#include "knowledge/table.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace culift {
namespace {

/// Keeps the leading :: only where another namespace called cuda may be in sight.
std::string spelledFor(const ApiFixer &fixer, llvm::StringRef replacement) {
  const bool isAmbiguous =
      replacement.starts_with("::") && std::ranges::any_of(filesOf(fixer.use.unit), [&](Path file) {
        const FileIndex &index = indexOf(fixer.project.files, file);
        return llvm::is_contained(index.usings, "thrust") || (!index.namespaces.empty() && index.mentions("cuda")) ||
               llvm::is_contained(index.namespaces, "thrust");
      });
  if (!isAmbiguous)
    replacement.consume_front("::");
  return replacement.str();
}

/// The highest $N in the text.
size_t placeholderCount(std::string_view text) {
  size_t count = 0;
  while (text.find(fmt::format("${}", count + 1)) != std::string_view::npos)
    ++count;
  return count;
}

std::string withArguments(std::string_view pattern, const std::vector<std::string_view> &arguments) {
  Placeholders values;
  for (const auto &[index, argument] : llvm::enumerate(arguments))
    values[std::to_string(index + 1)] = argument;
  return fillPlaceholders(pattern, values);
}

/// Whether the fix of a removed #include in this file brings the header anyway.
bool comesWithHeaderFix(const ApiFixer &fixer, std::string_view header) {
  return std::ranges::any_of(fixer.use.unit.includes, [&](const Include &include) {
    const std::optional<Api> api =
        include.span.file == fixer.use.reference.span.file ? findApi(include.name) : std::nullopt;
    return api && api->isRemovedIn(fixer.project.settings.to) && successorOf(*api).replacement == header;
  });
}

void includeHeaders(const ApiFixer &fixer) {
  for (const std::string_view header : fixer.use.successor.headers)
    if (!comesWithHeaderFix(fixer, header))
      fixer.draft.includes.emplace_back(fixer.use.reference.span, header);
}

void assumeNewToolkit(const ApiFixer &fixer) {
  if (needsGuard(fixer.project.settings, fixer.use.successor.since))
    fixer.assume(fmt::format("the code need not build before CUDA {}", fixer.use.successor.since->str()));
}

/// The test that keeps the old name for older toolkits. A mere deprecation is not worth that clutter.
std::optional<VersionTest> guardFor(const ApiFixer &fixer) {
  const Settings &settings = fixer.project.settings;
  if (!needsGuard(settings, fixer.use.successor.since) || !fixer.use.api.isRemovedIn(settings.to))
    return std::nullopt;
  return versionTest(fixer.use.api.library, *fixer.use.successor.since);
}

/// "CubMax" for cub::Max.
std::string aliasFor(llvm::StringRef name) {
  const auto [space, word] = name.split("::");
  return space.take_front().upper() + space.drop_front().str() + word.take_front().upper() + word.drop_front().str();
}

void replaceType(const ApiFixer &fixer, Span old, const std::string &type) {
  fixer.propose(fmt::format("use '{}'", type), {{old, type}});
}

void defineFunctor(const ApiFixer &fixer, std::string_view expression) {
  const Reference &reference = fixer.use.reference;
  const std::string name = aliasFor(fixer.use.api.name);
  fixer.propose(fmt::format("use a functor '{}' that keeps its meaning", name), {{reference.qualified, name}});
  std::string code = fmt::format(
      "struct {} {{\n\ttemplate <typename A, typename B>\n"
      "\t__host__ __device__ typename std::common_type<A, B>::type operator()(const A &a, const B &b) const {{\n"
      "\t\treturn {};\n\t}}\n}};\n",
      name, expression);
  const std::optional<VersionTest> test = versionTest(fixer.use.api.library, *fixer.use.api.removed);
  if (test)
    code = eitherVersion(*test, code, fmt::format("using {} = {};\n", name, fixer.use.api.name));
  fixer.draft.helpers.emplace_back(reference.span, Helper{name, code, test ? std::string(test->header) : ""});
}

void renameFunctor(const ApiFixer &fixer, const std::string &type) {
  const auto &[unit, reference, api, successor] = fixer.use;
  for (const Row &row : findRows("functors", api.name))
    if (fixer.project.settings.from < row.version("same_from") && api.isRemovedIn(fixer.project.settings.to))
      return defineFunctor(fixer, row["expression"]);
  const std::optional<VersionTest> guard = guardFor(fixer);
  if (!guard) {
    replaceType(fixer, reference.qualified, type);
    includeHeaders(fixer);
    return assumeNewToolkit(fixer);
  }
  const std::string alias = aliasFor(api.name);
  replaceType(fixer, reference.qualified, alias);
  fixer.draft.finding.fix->summary = fmt::format("use '{}' through an alias that older toolkits can build too", type);
  const std::string code =
      eitherVersion(*guard, fmt::format("#include <{}>\nusing {} = {};\n", successor.headers.front(), alias, type),
                    fmt::format("using {} = {};\n", alias, api.name));
  fixer.draft.helpers.emplace_back(reference.span, Helper{.code = code, .header = std::string(guard->header)});
}

void renameTemplate(const ApiFixer &fixer, const std::string &pattern) {
  const Reference &reference = fixer.use.reference;
  const auto list = fixer.tokens.templateArgumentsAfter(reference.span);
  if (list && list->arguments.size() < placeholderCount(pattern))
    return fixer.decline("its successor needs template arguments that are not written here");
  if (list)
    replaceType(fixer, reference.qualified.through(list->brackets), withArguments(pattern, list->arguments));
  else
    replaceType(fixer, reference.qualified, pattern.substr(0, pattern.find('<')));
  const std::string name = pattern.substr(0, pattern.find('<'));
  for (const EmbeddedFile &file : embeddedFiles())
    if (file.path == fmt::format("rules/api/assets/{}.txt", name))
      fixer.draft.helpers.emplace_back(reference.span, Helper{name, std::string(file.text)});
  includeHeaders(fixer);
  assumeNewToolkit(fixer);
}

void renameWord(const ApiFixer &fixer, const std::string &name) {
  const auto &[unit, reference, api, successor] = fixer.use;
  const bool isScoped = api.name.find("::") != std::string_view::npos;
  fixer.propose(fmt::format("use '{}'", name), {{isScoped ? reference.qualified : reference.span, name}});
  includeHeaders(fixer);
  const std::optional<VersionTest> guard = isScoped ? std::nullopt : guardFor(fixer);
  if (!guard)
    return assumeNewToolkit(fixer);
  fixer.draft.helpers.emplace_back(
      reference.span, Helper{.code = fmt::format("#if {}\n#define {} {}\n#endif\n", guard->below(), name, api.name),
                             .header = std::string(guard->header)});
}

bool isSuccessorOnTarget(const ApiFixer &fixer) {
  const Successor &successor = fixer.use.successor;
  return !successor.replacement.empty() && successor.since.value_or(Version()) <= fixer.project.settings.to;
}

} // namespace

void fixByRenaming(const ApiFixer &fixer) {
  if (!isSuccessorOnTarget(fixer))
    return fixer.decline(
        fmt::format("CUDA {} has no name that simply takes its place", fixer.project.settings.to.str()));
  const std::string replacement = spelledFor(fixer, fixer.use.successor.replacement);
  if (replacement.ends_with("<>") && !fixer.tokens.templateArgumentsAfter(fixer.use.reference.span) &&
      fixer.use.successor.since)
    renameFunctor(fixer, replacement);
  else if (replacement.ends_with('>'))
    renameTemplate(fixer, replacement);
  else
    renameWord(fixer, replacement);
}

void fixByRewritingCall(const ApiFixer &fixer) {
  const Reference &reference = fixer.use.reference;
  const std::string &pattern = fixer.use.successor.replacement;
  const bool isWritten =
      reference.call && std::ranges::all_of(reference.arguments, [](const Argument &each) { return bool(each.span); });
  if (!isWritten || reference.arguments.size() != placeholderCount(pattern))
    return fixer.decline("its arguments are not all written out here, so they cannot be put in the new order");
  const std::string name = pattern.substr(0, pattern.find('('));
  std::vector<Edit> edits = {{reference.qualified, name}};
  // Each argument is edited in its place, which keeps the comments and line breaks between them.
  size_t at = 0;
  for (const Argument &argument : reference.arguments) {
    at = pattern.find('$', at + 1);
    if (const Span source = reference.arguments[pattern[at + 1] - '1'].span; source != argument.span)
      edits.push_back({argument.span, std::string(fixer.text(source))});
  }
  fixer.propose(fmt::format("call '{}'", name), std::move(edits));
}

void fixIdentity(const ApiFixer &fixer) {
  const Reference &reference = fixer.use.reference;
  const auto list = fixer.tokens.templateArgumentsAfter(reference.span);
  if (!list || list->arguments.empty() || list->arguments.front() == "void") {
    replaceType(fixer, list ? reference.qualified.through(list->brackets) : reference.qualified,
                spelledFor(fixer, fixer.use.successor.replacement));
    includeHeaders(fixer);
    return assumeNewToolkit(fixer);
  }
  // identity<T> converts its argument to T, which cuda::std::identity does not.
  fixer.propose("use a functor that converts to the same type", {{reference.qualified, "IdentityAs"}});
  fixer.draft.helpers.emplace_back(reference.span,
                                   Helper{"IdentityAs",
                                          "template <typename T>\n"
                                          "struct IdentityAs {\n"
                                          "\ttypedef T result_type;\n"
                                          "\t__host__ __device__ T operator()(const T &value) const { return value; }\n"
                                          "};\n"});
}

} // namespace culift
