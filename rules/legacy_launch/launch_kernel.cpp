#include "rules/legacy_launch/launch_kernel.h"

#include "code/block_edits.h"
#include "code/call_statement.h"
#include "code/effects.h"
#include "code/token_brackets.h"
#include "model/error.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

using Kind = Node::Kind;

/// Its address needs a cast to become a void pointer.
bool isQualified(const Variable &variable) {
  return variable.type.isConst || variable.type.isVolatile || variable.type.name.empty() ||
         variable.writtenType.ends_with("restrict");
}

struct Slot {
  std::optional<int64_t> offset;
  std::string address;
};

class SequenceRewriter {
public:
  SequenceRewriter(const Files &files, const Unit &unit, const Function &function)
      : files_(files), unit_(unit), function_(function) {}

  llvm::Expected<Fix> run(const LaunchSequence &sequence) && {
    if (llvm::Error error = findStatements(sequence))
      return error;
    if (llvm::Error error = readConfiguration(statements_.front()))
      return error;
    for (const CallStatement &push : std::span(statements_).subspan(1, statements_.size() - 2))
      if (llvm::Error error = readArgument(push))
        return error;
    if (llvm::Error error = orderArguments())
      return error;
    if (llvm::Error error = writeLaunch(statements_.back()))
      return error;
    removeOffsetKeeping();
    fix_.summary = "launch with cudaLaunchKernel, its arguments in the order of their offsets";

    return std::move(fix_);
  }

private:
  llvm::Error findStatements(const LaunchSequence &sequence) {
    for (const Reference *call : sequence.calls) {
      const std::vector<NodePath> paths = pathsToCall(function_, *call);
      if (!function_.complete || function_.hidesConstantUse || paths.size() != 1 ||
          paths[0].back()->children.size() < 2)
        return failure("the code around '{}' could not be read", call->name);
      const Node &node = *paths[0].back();
      if (call->name == "cudaSetupArgument" && !node.children.back().value)
        if (const Variable *variable = variableOf(function_, withoutCasts(node.children.back())))
          offset_ = variable;
      statements_.push_back(statementOf(paths[0], offset_ ? offset_->firstDeclaration : Span{}));
      if (&statements_.back().parent() != &statements_.front().parent() ||
          statements_.back().parent().kind != Kind::Block)
        return failure("the calls are not in one block, so the arguments depend on a branch or a loop");
      if (statements_.size() > 1 && &statements_.back().node() == &statements_[statements_.size() - 2].node())
        return failure("one statement or macro makes several of the calls");
    }
    return llvm::Error::success();
  }

  /// The text of an expression that the function itself spells, perhaps as a macro's argument.
  std::optional<std::string> textOf(const CallStatement &statement, size_t argument) const {
    const Span call = statement.call->span;
    if (function_.span.contains(call)) {
      const std::vector<Token> tokens = tokensIn(files_, call);
      const auto written = argumentsAt(tokens, std::ranges::find(tokens, "(", &Token::text) - tokens.begin());
      if (written.size() + 1 == statement.call->children.size())
        return std::string(files_.text(written[argument].front().span.through(written[argument].back().span)));
    }
    return textOf(statement.call->children[argument + 1]);
  }

  std::optional<std::string> textOf(const Node &node) const {
    return function_.span.contains(node.span) ? std::optional(std::string(files_.text(node.span))) : std::nullopt;
  }

  /// The old calls took their values at once, and the new one takes them at the launch.
  bool changesBeforeLaunch(const CallStatement &statement, const Node &value) const {
    const std::span<const Node> between(&statement.node() + 1, &statements_.back().node());
    const auto isIdle = [&](const Node &other) { return isOwn(other) || onlyChecksStatus(other); };
    const auto mayChangeIn = [&](const Node &other) {
      return holds(value, [&](const Node &part) {
        const Variable *local = variableOf(function_, part);
        if (local && local->storage != Variable::Storage::Static && !local->type.isReference)
          return isOwn(other)
                     ? holds(other, [&](const Node &each) { return assignedBy(each) && mayChange(each, *local); })
                     : mayChange(other, *local) ||
                           (!isIdle(other) && !isOffsetKeeping(other) && isAliased(function_.body, *local));
        // Any statement may reach other memory through some pointer.
        const bool readsMemory = (part.kind == Kind::Name && !part.value && part.declaration) ||
                                 part.kind == Kind::Subscript || (part.kind == Kind::Unary && part.text == "*") ||
                                 (part.kind == Kind::Member && part.children.front().type.kind != Type::Kind::Record);
        return readsMemory && !isIdle(other) && !isOffsetKeeping(other);
      });
    };
    return !isFreeOfEffects(value) || std::ranges::any_of(between, mayChangeIn);
  }

  bool isOffsetKeeping(const Node &statement) const {
    const Node *target = assignedBy(statement);
    return offset_ && target && target->declaration == offset_->firstDeclaration &&
           isFreeOfEffects(statement.children.back());
  }

  static bool onlyChecksStatus(const Node &statement) {
    return statement.kind == Kind::If && testsStatus(statement.children[0]);
  }

  /// Keeps a value in a new local, declared where the old call stood.
  std::string keep(std::string_view type, std::string_view stem, const std::string &value, Statements &declarations) {
    const std::string name = freshName(stem);
    declarations.push_back(fmt::format("{}{}{} = {};", type, type.ends_with('*') ? "" : " ", name, value));
    return name;
  }

  std::string freshName(std::string_view stem) {
    // Each sequence of a function is rewritten on its own, so all but the first take a name that follows from its
    // place.
    const size_t earlier = pathsTo(function_.body, [&](const Node &node) {
                             return isToolkitCall(node, "cudaLaunch") && node.site < statements_.front().node().site;
                           }).size();
    const std::string own = earlier ? fmt::format("{}{}", stem, earlier + 1) : std::string(stem);
    std::string name = own;
    for (int number = 2; unusedName(files_, function_.span, name) != name || !names_.insert(name).second; ++number)
      name = fmt::format("{}_{}", own, number);
    return name;
  }

  llvm::Error retire(const CallStatement &statement, const Statements &declarations) {
    const Span whole = withSemicolon(files_, statement.node().site);
    if (statement.isRemovable()) {
      fix_.edits.push_back(declarations.empty() ? removeStatement(files_, statement.node(), statement.parent())
                                                : Edit{whole, joinedAt(files_, whole, declarations)});
      return llvm::Error::success();
    }
    if (!whole.contains(statement.call->span))
      return failure("a macro that calls '{}' does other work too", statement.call->text);
    if (!declarations.empty())
      fix_.edits.push_back(insertBefore(files_, whole, declarations));
    fix_.edits.push_back({statement.call->span, "cudaSuccess"});
    return llvm::Error::success();
  }

  llvm::Error readConfiguration(const CallStatement &statement) {
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kParameters = {
        {{"dim3", "grid"}, {"dim3", "block"}, {"size_t", "sharedBytes"}, {"cudaStream_t", "stream"}}};
    Statements declarations;
    for (size_t index = 0; index + 1 < statement.call->children.size() && index < kParameters.size(); ++index) {
      const std::optional<std::string> text = textOf(statement, index);
      if (!text)
        return failure("a macro supplies the arguments of 'cudaConfigureCall'");
      const auto [type, stem] = kParameters[index];
      configuration_[index] = changesBeforeLaunch(statement, statement.call->children[index + 1])
                                  ? keep(type, stem, *text, declarations)
                                  : *text;
    }
    return retire(statement, declarations);
  }

  llvm::Error readArgument(const CallStatement &push) {
    const std::vector<Node> &parts = push.call->children;
    const bool isByValue = parts.size() == 3;
    const Node &given = isByValue ? parts[1] : withoutCasts(parts[1]);
    const bool isAddressOf = !isByValue && given.kind == Kind::Unary && given.text == "&";
    const Node &value = isAddressOf ? given.children[0] : given;
    const std::optional<std::string> text = isByValue ? textOf(push, 0) : textOf(value);
    if (!text)
      return failure("a macro supplies an argument of 'cudaSetupArgument'");

    Statements declarations;
    std::string address = (isAddressOf || isByValue ? "&" : "") + *text;
    const Variable *variable = variableOf(function_, value);
    const bool hasAddress = !isByValue || (variable && !variable->type.isArray());
    if (!hasAddress || changesBeforeLaunch(push, value)) {
      if ((!isByValue && !isAddressOf) || value.type.name.empty() || !value.type.canPrecedeName)
        return failure("'{}' may change between 'cudaSetupArgument' and the launch", *text);
      address = "&" + keep(value.type.name, "argument", *text, declarations);
    } else if (!variable || isQualified(*variable)) {
      address = isAddressOf || isByValue || value.kind == Kind::Name ? "(void *)" + address
                                                                     : fmt::format("(void *)({})", address);
    }
    slots_.push_back({parts.back().value, address});
    return retire(push, declarations);
  }

  llvm::Error orderArguments() {
    const auto isKnown = [](const Slot &slot) { return slot.offset.has_value(); };
    if (std::ranges::all_of(slots_, isKnown)) {
      std::ranges::stable_sort(slots_, {}, &Slot::offset);
      if (std::ranges::adjacent_find(slots_, {}, &Slot::offset) != slots_.end())
        return failure("two arguments are set at one offset");
      return llvm::Error::success();
    }
    // A running offset, which may start from a literal 0.
    const bool goesBack =
        offset_ && holds(function_.body, [&](const Node &node) {
          const Node *target = assignedBy(node);
          return target && target->declaration == offset_->firstDeclaration && statements_[1].node().site < node.site &&
                 node.site < statements_.back().node().site &&
                 (node.text.starts_with('-') || (node.text == "=" && !mentions(node.children[1], *offset_)));
        });
    if (!offset_ || goesBack || std::any_of(slots_.begin() + 1, slots_.end(), isKnown) || slots_[0].offset > 0 ||
        !mayChange(function_.body, *offset_))
      fix_.assume("the arguments were set in the order of the kernel's parameters");
    return llvm::Error::success();
  }

  llvm::Expected<std::string> kernelOf(const CallStatement &launch) {
    const Node &given = withoutCasts(launch.call->children[1]);
    if (given.kind == Kind::Literal) {
      const auto isIt = [&](const DeviceSymbol &each) {
        return each.name == given.text && each.kind == DeviceSymbol::Kind::Kernel;
      };
      if (std::ranges::none_of(unit_.deviceDefinitions, isIt))
        return failure("the kernel is named by the string \"{}\", and this unit does not define it", given.text);
      fix_.assume(
          fmt::format("'{}' is declared above the launch, and has one parameter for each argument", given.text));
      return "(const void *)" + given.text;
    }
    const Node &kernel = given.kind == Kind::Unary && given.text == "&" ? given.children[0] : given;
    const std::optional<int> parameters = kernel.type.parameterCount;
    if (parameters && std::cmp_not_equal(*parameters, slots_.size()))
      return failure("the kernel has {} parameters, and {} arguments are set", *parameters, slots_.size());
    if (!parameters)
      fix_.assume("the kernel has one parameter for each argument");
    const bool isUntyped = &given == &launch.call->children[1] && parameters;
    return (isUntyped ? "(const void *)" : "") + *textOf(launch, 0);
  }

  llvm::Error writeLaunch(const CallStatement &launch) {
    if (!function_.span.contains(launch.call->span) || !textOf(launch, 0))
      return failure("'cudaLaunch' is called inside a macro");
    llvm::Expected<std::string> kernel = kernelOf(launch);
    if (!kernel)
      return kernel.takeError();
    std::string arguments = "0";
    if (!slots_.empty()) {
      arguments = freshName("args");
      const auto addresses = llvm::map_range(slots_, std::mem_fn(&Slot::address));
      fix_.edits.push_back(insertBefore(files_, launch.node().site,
                                        {fmt::format("void *{}[] = {{{}}};", arguments, llvm::join(addresses, ", "))}));
    }
    fix_.edits.push_back(
        {launch.call->span, fmt::format("cudaLaunchKernel({}, {}, {}, {}, {}, {})", *kernel, configuration_[0],
                                        configuration_[1], arguments, configuration_[2], configuration_[3])});
    const Node &block = launch.parent();
    if (holds(function_.body, Kind::Label) ||
        llvm::is_contained(llvm::map_range(block.children, std::mem_fn(&Node::kind)), Kind::Case))
      return failure("a jump may pass the place where the arguments would be declared");
    return llvm::Error::success();
  }

  /// The variable that counted the offsets goes, if nothing else reads it.
  void removeOffsetKeeping() {
    if (!offset_ || offset_->storage != Variable::Storage::Automatic)
      return;
    const Node &block = statements_.front().parent();
    std::vector<Edit> removals;
    bool isDeclaredHere = false;
    for (const Node &statement : block.children) {
      const bool declares = statement.kind == Kind::Declaration && statement.children.size() == 1 &&
                            statement.children[0].declaration == offset_->firstDeclaration;
      const Node *target = assignedBy(statement);
      isDeclaredHere |= declares;
      if (declares ||
          (target && target->declaration == offset_->firstDeclaration && isFreeOfEffects(statement.children.back())))
        removals.push_back(removeStatement(files_, statement, block));
      else if (mentions(statement, *offset_) && !isOwn(statement))
        return;
    }
    if (isDeclaredHere)
      llvm::append_range(fix_.edits, removals);
  }

  bool isOwn(const Node &statement) const {
    return std::ranges::any_of(statements_, [&](const CallStatement &each) { return &each.node() == &statement; });
  }

  const Files &files_;
  const Unit &unit_;
  const Function &function_;
  std::vector<CallStatement> statements_;
  const Variable *offset_ = nullptr;
  std::array<std::string, 4> configuration_ = {"", "", "0", "0"};
  std::vector<Slot> slots_;
  std::set<std::string> names_;
  Fix fix_;
};

} // namespace

llvm::Expected<Fix> toLaunchKernel(const Files &files, const Unit &unit, const LaunchSequence &sequence) {
  if (!sequence.function)
    return failure("the calls of one launch are spread over several functions or branches");
  return SequenceRewriter(files, unit, *sequence.function).run(sequence);
}

std::string launchKernelSketch(const Files &files, const LaunchSequence &sequence) {
  std::string kernel = "kernel";
  std::array<std::string, 4> configuration = {"grid", "block", "0", "0"};
  std::vector<std::string> addresses;
  for (const Reference *call : sequence.calls) {
    for (const auto [index, argument] : llvm::enumerate(call->arguments)) {
      const std::string text(files.text(argument.span));
      if (text.empty())
        continue;
      if (call->name == "cudaConfigureCall" && index < configuration.size())
        configuration[index] = text;
      else if (call->name == "cudaLaunch")
        kernel = text;
      else if (index == 0)
        addresses.push_back((call->arguments.size() == 2 ? "&" : "") + text);
    }
  }
  return fmt::format("Collect the address of each argument, in the order of the kernel's parameters, and launch once:\n"
                     "  void *args[] = {{{}}};\n"
                     "  cudaLaunchKernel({}, {}, {}, args, {}, {});",
                     addresses.empty() ? "&first, &second" : llvm::join(addresses, ", "), kernel, configuration[0],
                     configuration[1], configuration[2], configuration[3]);
}

} // namespace culift
