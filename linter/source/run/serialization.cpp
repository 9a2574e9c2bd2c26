#include "source/run/serialization.h"

#include <type_traits>
#include <unordered_map>

#include <llvm/Support/LEB128.h>
#include <llvm/Support/raw_ostream.h>

namespace culift {
namespace {

// A structured binding must name every member, so a new one cannot be forgotten here.
#define CULIFT_FIELDS(Struct, ...)                                                                                     \
  template <typename Archive, typename Value>                                                                          \
    requires std::is_same_v<std::remove_const_t<Value>, Struct>                                                        \
  void visitFields(Archive &archive, Value &whole) {                                                                   \
    auto &[__VA_ARGS__] = whole;                                                                                       \
    [&](auto &...each) { (archive.transfer(each), ...); }(__VA_ARGS__);                                                \
  }

CULIFT_FIELDS(Version, major, minor)
CULIFT_FIELDS(Span, file, offset, length)
CULIFT_FIELDS(Setting, kind, name, value)
CULIFT_FIELDS(Condition, settings, speculative)
CULIFT_FIELDS(Gap, span, reason, isTotal, cause)
CULIFT_FIELDS(Type, kind, name, isReference, isConst, isVolatile, hasConstructor, hasDestructor, bytes, parameterCount,
              canPrecedeName)
CULIFT_FIELDS(FlowPoint, block, step)
CULIFT_FIELDS(FlowGraph, entry, successors)
CULIFT_FIELDS(Node, kind, span, site, text, type, value, declaration, children, passing, point)
CULIFT_FIELDS(ArchitectureChoice, group, architecture, branch, isSeenByHost)
CULIFT_FIELDS(Passes, host, architectures)
CULIFT_FIELDS(Variable, name, nameSpan, firstDeclaration, span, storage, writtenType, type, isExtern, isInternal,
              isMember)
CULIFT_FIELDS(Function, name, nameSpan, firstDeclaration, span, templateHeader, templateParameters, space, isMember,
              isInternal, passes, kernels, parameters, locals, body, complete, hidesConstantUse, isAddressTaken, flow)
CULIFT_FIELDS(Argument, span, type, value, isString)
CULIFT_FIELDS(Reference, kind, name, span, qualified, site, declaration, call, isCall, hasTemplateArguments, isPasted,
              isUncertain, arguments, function, onDevice, passes, isUnemitted)
CULIFT_FIELDS(Include, name, span, directive, resolved, isAngled, isConditional)
CULIFT_FIELDS(MacroTest, name, span, directive, isDefined, usesValue)
CULIFT_FIELDS(DeviceSymbol, kind, id, name, span, isInline, hasDefaultVisibility, isInHostPass, isSpecialisation)
CULIFT_FIELDS(DeviceNeed, use, symbol, isDefinedHere, span, kernel, reachedFrom)
CULIFT_FIELDS(Unit, file, isCuda, isC, condition, steps, architectures, references, includes, macroTests, functions,
              variables, deviceDefinitions, deviceNeeds, formerArchitecture, architectureChoices, macroHashes,
              versionRefusals)
CULIFT_FIELDS(ParseResult, units, gaps)
CULIFT_FIELDS(ParseJob, file, language, standard, defines, includeFolders, forcedIncludes, architectures,
              formerArchitecture, target, rdc, keepsDeadCode, isLoneHeader, switchedMacros, cudaHeaderNames,
              probedHeaders, exploredHeaders)

class Writer {
public:
  std::string bytes;

  template <typename Value>
  void transfer(const Value &value) {
    if constexpr (std::is_scalar_v<Value>) {
      std::array<uint8_t, 16> buffer{};
      bytes.append(buffer.begin(), buffer.begin() + llvm::encodeULEB128(static_cast<uint64_t>(value), buffer.data()));
    } else {
      visitFields(*this, value);
    }
  }
  void transfer(const std::string &text) {
    transfer(text.size());
    bytes += text;
  }
  /// A path is spelled out once, and numbered from then on.
  void transfer(const Path &path) {
    const auto [entry, added] = paths_.try_emplace(path, paths_.size());
    transfer(entry->second);
    if (added)
      transfer(path.str());
  }
  template <typename Item>
  void transfer(const std::vector<Item> &items) {
    transfer(items.size());
    for (const Item &item : items)
      transfer(item);
  }
  template <typename Item>
  void transfer(const std::optional<Item> &item) {
    transfer(item.has_value());
    if (item)
      transfer(*item);
  }

private:
  std::unordered_map<Path, size_t> paths_;
};

class Reader {
public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool readAll() const { return !failed_ && rest_.empty(); }

  template <typename Value>
  void transfer(Value &value) {
    if constexpr (std::is_scalar_v<Value>)
      value = static_cast<Value>(number());
    else
      visitFields(*this, value);
  }
  void transfer(std::string &text) {
    text = rest_.take_front(count());
    rest_ = rest_.drop_front(text.size());
  }
  void transfer(Path &path) {
    const uint64_t index = number();
    if (index == paths_.size()) {
      std::string text;
      transfer(text);
      paths_.push_back(text.empty() ? Path() : Path(text));
    }
    failed_ |= index >= paths_.size();
    path = failed_ ? Path() : paths_[index];
  }
  template <typename Item>
  void transfer(std::vector<Item> &items) {
    items.resize(count());
    for (Item &item : items)
      transfer(item);
  }
  template <typename Item>
  void transfer(std::optional<Item> &item) {
    if (number() != 0)
      transfer(item.emplace());
  }

private:
  uint64_t number() {
    unsigned length = 0;
    const char *error = nullptr;
    const uint64_t value = llvm::decodeULEB128(rest_.bytes_begin(), &length, rest_.bytes_end(), &error);
    rest_ = rest_.substr(length);
    failed_ |= error != nullptr;
    return failed_ ? 0 : value;
  }
  /// Every item takes a byte at least, which bounds what damaged bytes can make us allocate.
  size_t count() {
    const uint64_t value = number();
    failed_ |= value > rest_.size();
    return failed_ ? 0 : value;
  }

  llvm::StringRef rest_;
  std::vector<Path> paths_;
  bool failed_ = false;
};

template <typename Value>
std::string bytesOf(const Value &value) {
  Writer writer;
  writer.transfer(value);
  return std::move(writer.bytes);
}

} // namespace

std::string serialize(const ParseJob &job) { return bytesOf(job); }
std::string serialize(const ParseResult &result) { return bytesOf(result); }

std::optional<ParseResult> deserialize(std::string_view bytes) {
  Reader reader(bytes);
  ParseResult result;
  reader.transfer(result);
  return reader.readAll() ? std::optional(std::move(result)) : std::nullopt;
}

} // namespace culift
