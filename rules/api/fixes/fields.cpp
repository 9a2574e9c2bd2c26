#include "code/block_edits.h"
#include "code/token_brackets.h"
#include "rules/api/fixes/fixer.h"
#include "rules/api/fixes/properties_query.h"
#include "text/placeholders.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

const Helper kByProperties = {
    "describedDeviceAttribute",
    "/* Asks the device that has the PCI address in `properties`, or else the current device.\n"
    "   Some attributes take a millisecond to read, so each answer is kept. */\n"
    "static inline int describedDeviceAttribute(enum cudaDeviceAttr attribute, struct cudaDeviceProp properties)\n"
    "{\n"
    "\tstatic int known[16][256];\n"
    "\tint count = 0, device, domain = 0, bus = 0, slot = 0, value = 0;\n"
    "\tcudaGetDeviceCount(&count);\n"
    "\tfor (device = 0; device < count; ++device) {\n"
    "\t\tcudaDeviceGetAttribute(&domain, cudaDevAttrPciDomainId, device);\n"
    "\t\tcudaDeviceGetAttribute(&bus, cudaDevAttrPciBusId, device);\n"
    "\t\tcudaDeviceGetAttribute(&slot, cudaDevAttrPciDeviceId, device);\n"
    "\t\tif (domain == properties.pciDomainID && bus == properties.pciBusID && slot == properties.pciDeviceID)\n"
    "\t\t\tbreak;\n"
    "\t}\n"
    "\tif (device == count)\n"
    "\t\tcudaGetDevice(&device);\n"
    "\tif (device < 16 && known[device][attribute])\n"
    "\t\treturn known[device][attribute] - 1;\n"
    "\tif (cudaDeviceGetAttribute(&value, attribute, device) == cudaSuccess && device < 16)\n"
    "\t\tknown[device][attribute] = value + 1;\n"
    "\treturn value;\n"
    "}\n",
    "cuda_runtime_api.h"};

/// `object.field` or `object->field`, as written.
struct MemberAccess {
  Span whole;
  Span object;
  bool isArrow = false;
  bool hasEffects = false;
};

/// The access that ends in `field`, read backwards. The syntax tree cannot say, if a macro's parameter is the object.
Span writtenAccess(NearbyTokens &tokens, Span field) {
  const std::span<const Token> above = tokens.before(field);
  const bool hasObject = !above.empty() && (above.back().text == "." || above.back().text == "->");
  const std::optional<size_t> start = hasObject ? startOfObject(above, above.size() - 1) : std::nullopt;
  return start ? above[*start].span.through(field) : field;
}

std::optional<MemberAccess> readAccess(const ApiFixer &fixer) {
  const Reference &field = fixer.use.reference;
  if (field.kind != Reference::Kind::Field) {
    fixer.decline("the field is named through its struct, with no object, so rework the code that uses it");
    return std::nullopt;
  }
  const Span whole = field.qualified == field.span ? writtenAccess(fixer.tokens, field.span) : field.qualified;
  const std::span<const Token> tokens = fixer.tokens.within(whole);
  if (tokens.size() < 3) {
    fixer.decline("the object is not written beside the field, as when a macro or a derived class supplies it");
    return std::nullopt;
  }
  if (fixer.tokens.mayBeWrittenTo(whole)) {
    fixer.decline("the field is written to, so keep that value in a variable of your own");
    return std::nullopt;
  }
  const std::span<const Token> object = tokens.first(tokens.size() - 2);
  const bool hasEffects = std::ranges::any_of(object, [&](const Token &token) {
    return token.text == "++" || token.text == "--" || (token.text == "(" && &token != &object.front());
  });
  return MemberAccess{whole, object.front().span.through(object.back().span), tokens[tokens.size() - 2].text == "->",
                      hasEffects};
}

/// Whether any expression may stand there without parentheses.
bool isSetApart(NearbyTokens &tokens, Span span) {
  const std::span<const Token> above = tokens.before(span);
  // A macro need not put its parameter in parentheses, so only a condition's own are trusted.
  const bool isCondition = tokens.previous(span) == "(" && tokens.next(span) == ")" &&
                           llvm::is_contained({"if", "while", "switch"}, llvm::StringRef(tokens.previous(span, 1)));
  const bool isWholeValue =
      llvm::is_contained({"=", "return"}, llvm::StringRef(tokens.previous(span))) && tokens.next(span) == ";";
  const bool startsChoice =
      llvm::is_contained({"(", ",", "=", "return"}, llvm::StringRef(tokens.previous(span))) && tokens.next(span) == "?";
  return !above.empty() && (isCondition || isWholeValue || startsChoice);
}

void askBeside(const ApiFixer &fixer, const PropertiesQuery &query, Span access) {
  const Files &files = fixer.project.files;
  const Reference &field = fixer.use.reference;
  const std::string &attribute = fixer.use.successor.replacement;
  const std::string stem =
      fmt::format("{}{}", fixer.text(field.span), query.earlierQueries ? std::to_string(query.earlierQueries + 1) : "");
  const std::string name = unusedName(files, fixer.use.unit.functions[field.function].span, stem);
  // C++ lets no jump pass a variable that has an initialiser.
  const Statements statements = {fmt::format("int {}{};", name, query.mayBeJumpedOver ? "" : " = 0"),
                                 fmt::format("cudaDeviceGetAttribute(&{}, {}, {});", name, attribute, query.ordinal)};
  fixer.propose(fmt::format("query {} once, where the properties are fetched", attribute),
                {query.holdsField ? insertBefore(files, query.statement, statements)
                                  : insertAfter(files, query.statement, statements),
                 {access, name}});
  if (query.ordinalMayChange)
    fixer.assume(fmt::format("the field is meant for the device that was asked, although '{}' may have changed since",
                             query.ordinal));
}

} // namespace

void fixByQueryingAttribute(const ApiFixer &fixer) {
  const auto &[unit, reference, api, successor] = fixer.use;
  if (reference.onDevice)
    return fixer.decline("this is device code, so query the attribute on the host and pass its value in");
  const std::optional<MemberAccess> access = readAccess(fixer);
  if (!access)
    return;
  const std::string &attribute = successor.replacement;
  if (const auto query = access->hasEffects ? std::nullopt : queryBehind(fixer.project.files, unit, reference))
    return askBeside(fixer, *query, access->whole);
  fixer.propose(
      fmt::format("query {} of the device at the struct's PCI address, or else of the current device", attribute),
      {{access->whole, fmt::format("{}({}, {}{})", kByProperties.name, attribute, access->isArrow ? "*" : "",
                                   fixer.text(access->object))}});
  fixer.assume("cudaGetDeviceProperties filled it in on this machine, since the device ordinal could not be traced");
  fixer.draft.helpers.emplace_back(reference.span, kByProperties);
}

void fixByReadingMember(const ApiFixer &fixer) {
  const std::optional<MemberAccess> access = readAccess(fixer);
  if (!access)
    return;
  const llvm::StringRef pattern = fixer.use.successor.replacement;
  if (access->hasEffects && pattern.count("$object") != 1)
    return fixer.decline("the object comes from a call, so put it in a variable first");
  std::string value =
      fillPlaceholders(pattern, {{"object", std::string(fixer.text(access->object)) + (access->isArrow ? "->" : ".")}});
  if (pattern.contains(' ') && !isSetApart(fixer.tokens, access->whole))
    value = "(" + value + ")";
  fixer.propose(fmt::format("write {}", value), {{access->whole, value}});
}

} // namespace culift
