#include "code/support_header.h"

#include "knowledge/embedded.h"
#include "model/files.h"
#include "model/settings.h"
#include "text/file_index.h"
#include "text/placeholders.h"

#include <llvm/ADT/StringSet.h>

namespace culift {
namespace {

void addWords(llvm::StringRef text, llvm::StringSet<> &words) {
  const auto isLetter = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    for (llvm::StringRef rest = line.split("//").first; !(rest = rest.drop_until(isLetter)).empty();
         rest = rest.drop_while(isLetter))
      words.insert(rest.take_while(isLetter));
}

} // namespace

SupportHeader::SupportHeader(const Project &project, std::string_view asset)
    : project_(project), name_(asset.substr(asset.rfind('/') + 1)), sections_(1) {
  std::vector<Placeholders> variants;
  for (llvm::StringRef line : llvm::split(llvm::StringRef(embeddedFile(asset)).rtrim(), '\n')) {
    llvm::StringRef mark = line.ltrim();
    if (mark == "// always") {
      sections_.emplace_back();
    } else if (mark.consume_front("// if ")) {
      for (Section &section = sections_.emplace_back(); const llvm::StringRef word : llvm::split(mark, ' '))
        section.words.push_back(word.str());
    } else if (line.consume_front("// with ")) {
      for (Placeholders &values = variants.emplace_back(); const llvm::StringRef value : llvm::split(line, ' '))
        values[value.split('=').first.str()] = value.split('=').second;
    } else {
      sections_.back().text += line.str() + "\n";
    }
  }
  for (const Section &section : std::exchange(sections_, {})) {
    const bool isRepeated = !section.words.empty() && llvm::is_contained(section.words.front(), '$');
    for (const Placeholders &values : isRepeated ? variants : std::vector<Placeholders>(1)) {
      Section &filled = sections_.emplace_back(Section{{}, fillPlaceholders(section.text, values)});
      for (const std::string &word : section.words)
        filled.words.push_back(fillPlaceholders(word, values));
    }
  }
  const llvm::StringRef firstLine = llvm::StringRef(sections_.front().text).split('\n').first;
  const auto overlaid = llvm::make_first_range(project.files.overlaid());
  std::vector<Path> candidates(overlaid.begin(), overlaid.end());
  if (project.inventory)
    llvm::append_range(candidates, project.inventory->files);
  for (const Path file : candidates)
    if (existing_.empty() && file.name() == name_ && project.files.text(file).starts_with(firstLine))
      existing_ = file;
}

std::string SupportHeader::textFor(llvm::function_ref<bool(const Section &)> isWanted) const {
  std::string text;
  for (const Section &section : sections_)
    if (section.words.empty() || isWanted(section))
      text += section.text;
  return text;
}

void SupportHeader::supply(std::span<Finding> findings, const std::set<Path> &sources,
                           llvm::ArrayRef<llvm::StringRef> more) const {
  const std::string angled = fmt::format("<{}>", name_);
  llvm::StringSet<> words;
  words.insert_range(more);
  Path folder;
  for (const Finding &finding : findings)
    for (const Edit &edit : finding.fix ? std::span<const Edit>(finding.fix->edits) : std::span<const Edit>()) {
      addWords(edit.text, words);
      if (edit.text.find(angled) != std::string::npos)
        for (folder = folder.empty() ? edit.span.file.parent() : folder; !edit.span.file.isWithin(folder);)
          folder = folder.parent();
    }
  if (existing_.empty() && folder.empty())
    return;
  for (const Finding &finding : findings)
    words.insert(finding.subject);
  const Path header = existing_.empty() ? folder / name_ : existing_;
  const llvm::StringRef old = project_.files.text(header);
  const auto isThere = [&](const Section &section) { return old.contains(section.text); };
  const auto isWanted = [&](const Section &section) {
    return isThere(section) || llvm::any_of(section.words, [&](llvm::StringRef word) {
             return words.contains(word) ||
                    llvm::any_of(sources, [&](Path file) { return indexOf(project_.files, file).mentions(word); });
           });
  };
  std::string text;
  for (std::string before = "?"; before != text;) {
    before = std::exchange(text, textFor(isWanted));
    for (const Section &section : sections_)
      if (!section.words.empty() && isWanted(section))
        addWords(section.text, words);
  }
  const bool isOurs = !project_.files.isFile(header) || old == textFor(isThere);
  // A copy that was edited serves as long as it has every name that is used.
  const auto isLacking = [&](const Section &section) {
    return !section.words.empty() && isWanted(section) && llvm::none_of(section.words, [&](llvm::StringRef word) {
      return indexOf(project_.files, header).mentions(word);
    });
  };
  for (Finding &finding : findings) {
    if (!finding.fix)
      continue;
    for (Edit &edit : finding.fix->edits)
      if (const size_t at = edit.text.find(angled); at != std::string::npos)
        edit.text.replace(at, angled.size(), fmt::format("\"{}\"", header.relativeTo(edit.span.file.parent())));
    if (isOurs && old != text)
      finding.fix->edits.push_back({Span::between(header, 0, old.size()), text});
    else if (!isOurs && (existing_.empty() || llvm::any_of(sections_, isLacking)))
      finding.decline(
          fmt::format("{} is not the header that this fix needs; rename or delete it, and fix again", header.shown()));
  }
}

} // namespace culift
