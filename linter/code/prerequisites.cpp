#include "code/prerequisites.h"

#include "code/file_outline.h"
#include "model/source_facts.h"
#include "text/file_index.h"
#include "text/lines.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

using Slot = FileOutline::Slot;

/// One copy of a helper or an include, and the uses in its file that it serves.
struct Placement {
  const Slot *slot = nullptr;
  Branches branches; ///< Those that all of the uses are under.
  std::vector<Span> uses;
};

/// `code`, under those of the placement's branches that its slot is not in.
std::string underBranches(const Placement &placement, std::string code) {
  for (const std::string &branch : llvm::reverse(placement.branches)) {
    if (llvm::is_contained(placement.slot->branches, branch))
      continue;
    llvm::StringRef macro = branch;
    const bool isPlainElse = macro.count('\n') == 1 && macro.consume_back("\n#else");
    std::string opening = branch;
    if (isPlainElse && macro.consume_front("#ifdef "))
      opening = "#ifndef " + macro.str();
    else if (isPlainElse && macro.consume_front("#ifndef "))
      opening = "#ifdef " + macro.str();
    code = fmt::format("{}\n{}#endif\n", opening, code);
  }
  return code;
}

/// Gives each use, in order, to an earlier placement that it can see, or else to a new one at `slotFor(use)`.
std::vector<Placement> place(const Files &files, const std::set<Span> &uses,
                             llvm::function_ref<const Slot *(Span, const Branches &)> slotFor) {
  std::vector<Placement> placements;
  for (const Span use : uses) {
    const Branches branches = branchesAt(files, use);
    const auto earlier =
        std::ranges::find_if(placements, [&](const Placement &each) { return implies(branches, each.slot->branches); });
    if (earlier == placements.end()) {
      placements.push_back({slotFor(use, branches), branches, {use}});
      continue;
    }
    std::erase_if(earlier->branches, [&](const std::string &each) { return !llvm::is_contained(branches, each); });
    earlier->uses.push_back(use);
  }
  return placements;
}

std::vector<const Slot *> slotsAbove(const FileOutline &outline, Span use, const Branches &branches) {
  std::vector<const Slot *> slots = {&outline.slots.front()};
  for (const Slot &slot : llvm::drop_begin(outline.slots))
    if (slot.offset <= use.offset && implies(branches, slot.branches))
      slots.push_back(&slot);
  return slots;
}

/// Among the headers of its folder in alphabetical order, else below the first run of includes, else above all code.
const Slot *slotForInclude(const std::vector<const Slot *> &slots, llvm::StringRef header) {
  const llvm::StringRef folder = header.take_front(header.find('/') + 1);
  const Slot *sibling = nullptr;
  const Slot *include = nullptr;
  const Slot *top = slots.front();
  for (const Slot *slot : slots) {
    if (slot->declarationsBefore == 0)
      top = slot;
    if (slot->afterInclude.empty())
      continue;
    if (!folder.empty() && slot->afterInclude.starts_with(folder) && (!sibling || slot->afterInclude < header))
      sibling = slot;
    if (!include || include->declarationsBefore == slot->declarationsBefore)
      include = slot;
  }
  if (sibling)
    return sibling;
  return include ? include : top;
}

bool includesAny(const std::vector<const Slot *> &slots, std::string_view header) {
  return std::ranges::any_of(slots, [&](const Slot *slot) { return slot->afterInclude == header; });
}

std::string guardFor(llvm::StringRef helperName) {
  return "HAVE_" + llvm::StringRef(llvm::convertToSnakeFromCamelCase(helperName)).upper();
}

class Placer {
public:
  explicit Placer(const Project &project) : project_(project), files_(project.files) {}

  void noteInclude(Span use, const std::string &header) { includeUses_[header][use.file].insert(use); }

  void noteHelper(Span use, const Helper &helper) {
    helpers_[helper.code] = helper;
    helperUses_[helper.code][use.file].insert(use);
  }

  void plan() {
    for (const auto &[header, byFile] : includeUses_)
      for (const auto &[file, uses] : byFile)
        planInclude(header, file, uses);
    for (const auto &[code, byFile] : helperUses_)
      for (const auto &[file, uses] : byFile)
        planHelper(helpers_.at(code), file, uses);
  }

  void addEdit(Span use, const std::string &headerOrCode, Fix &fix) const {
    if (const auto found = edits_.find({use, headerOrCode});
        found != edits_.end() && !llvm::is_contained(fix.edits, found->second))
      fix.edits.push_back(found->second);
  }

private:
  void record(const Placement &placement, const std::string &key, Span at, std::string_view text) {
    std::string plain(text);
    std::erase(plain, '\r'); // A copied condition may span lines.
    for (const Span use : placement.uses)
      edits_[{use, key}] = {at, withLineEndingsAt(files_, at, plain)};
  }

  void planInclude(const std::string &header, Path file, std::set<Span> uses) {
    const FileOutline &shape = outlineOf(files_, file);
    std::erase_if(uses, [&](Span use) { return includesAny(slotsAbove(shape, use, branchesAt(files_, use)), header); });
    const auto slotFor = [&](Span use, const Branches &branches) {
      return slotForInclude(slotsAbove(shape, use, branches), header);
    };
    for (const Placement &placement : place(files_, uses, slotFor))
      record(placement, header, {file, placement.slot->offset, 0},
             underBranches(placement, fmt::format("#include <{}>\n", header)));
  }

  void planHelper(const Helper &helper, Path file, std::set<Span> uses) {
    const FileOutline &shape = outlineOf(files_, file);

    const std::string code = indented(helper.code, shape.indentation);
    const size_t present = placeOf(helper, withLineEndingsAt(files_, *uses.begin(), code), file);
    std::erase_if(uses, [&](Span use) { return present < use.offset; });
    const auto slotFor = [&](Span use, const Branches &branches) { return slotsAbove(shape, use, branches).back(); };
    const std::vector<Placement> placements = place(files_, uses, slotFor);
    for (const Placement &placement : placements) {
      std::string block = code;
      if (!helper.name.empty() && (placements.size() > 1 || mayMeetAnotherCopy(helper, file)))
        block = fmt::format("#ifndef {0}\n#define {0}\n{1}#endif\n", guardFor(helper.name), block);
      if (lacksHeader(helper, shape, placement))
        block = fmt::format("#include <{}>\n", helper.header) + block;
      insertParagraph(placement, helper.code, file, underBranches(placement, block));
    }
  }

  /// Where an earlier fix has put the helper, or npos.
  size_t placeOf(const Helper &helper, std::string_view code, Path file) const {
    if (helper.name.empty())
      return files_.text(file).find(code);
    if (!indexOf(files_, file).mentions(helper.name))
      return std::string_view::npos;
    return std::ranges::find(tokensOf(files_, file), helper.name, &Token::text)->span.offset;
  }

  static std::string indented(llvm::StringRef code, llvm::StringRef indentation) {
    return llvm::join(llvm::split(code, '\t'), indentation);
  }

  bool lacksHeader(const Helper &helper, const FileOutline &shape, const Placement &placement) const {
    const Span use = placement.uses.front();
    const bool isImplicit = use.file.extension().starts_with(".cu") && helper.header.starts_with("cuda_runtime");
    return !helper.header.empty() && !isImplicit && isInDirective(files_, use) &&
           !includesAny(slotsAbove(shape, use, placement.branches), helper.header);
  }

  /// A file that is included may be read twice, or beside another that has the helper.
  bool mayMeetAnotherCopy(const Helper &helper, Path file) const {
    bool isUnit = false;
    for (const Unit &unit : project_.sources.units) {
      isUnit |= unit.file == file;
      for (const Include &include : unit.includes) {
        if (include.resolved == file)
          return true;
        if (unit.file == file && !include.resolved.empty() &&
            (helperUses_.at(helper.code).contains(include.resolved) ||
             indexOf(files_, include.resolved).mentions(guardFor(helper.name))))
          return true;
      }
    }
    return !isUnit || file.extension().find('h') != std::string_view::npos;
  }

  /// Leaves a blank line on either side.
  void insertParagraph(const Placement &placement, const std::string &key, Path file, const std::string &block) {
    const llvm::StringRef text = files_.text(file);
    const size_t slot = placement.slot->offset;
    const size_t blankLines = text.slice(slot, text.find_first_not_of(" \t\r\n", slot)).rfind('\n') + 1;
    const bool needsBlankAbove = blankLines == 0 && placement.slot != &outlineOf(files_, file).slots.front();
    record(placement, key, Span::between(file, slot + blankLines, slot + blankLines),
           (needsBlankAbove ? "\n" : "") + block + "\n");
  }

  using UsesByFile = std::map<Path, std::set<Span>>;

  const Project &project_;
  const Files &files_;

  std::map<std::string, UsesByFile> includeUses_;
  std::map<std::string, UsesByFile> helperUses_;
  std::map<std::string, Helper> helpers_;
  std::map<std::pair<Span, std::string>, Edit> edits_;
};

} // namespace

std::vector<Finding> addPrerequisites(const Project &project, std::vector<Draft> drafts) {
  Placer planner(project);
  for (const Draft &draft : drafts) {
    if (!draft.finding.fix)
      continue;
    for (const auto &[use, header] : draft.includes)
      planner.noteInclude(use, header);
    for (const auto &[use, helper] : draft.helpers)
      planner.noteHelper(use, helper);
  }
  planner.plan();

  std::vector<Finding> findings;
  for (Draft &draft : drafts) {
    if (std::optional<Fix> &fix = draft.finding.fix) {
      // Insertions at one place keep their order, and the fix's own may rely on these.
      const std::vector<Edit> own = std::exchange(fix->edits, {});
      for (const auto &[use, header] : draft.includes)
        planner.addEdit(use, header, *fix);
      for (const auto &[use, helper] : draft.helpers)
        planner.addEdit(use, helper.code, *fix);
      llvm::append_range(fix->edits, own);
    }
    findings.push_back(std::move(draft.finding));
  }
  return findings;
}

} // namespace culift
