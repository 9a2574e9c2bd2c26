#pragma once

#include "model/finding.h"
#include "model/syntax.h"

#include "model/file_kinds.h"
#include <llvm/Support/DJB.h>
#include <optional>
#include <string>
#include <vector>

namespace culift {

/// The compiler passes that see a piece of code.
struct Passes {
  bool host = false;
  std::vector<int> architectures; ///< Sorted; 90 for sm_90. Empty in a unit that is not CUDA.
};

struct Variable {
  enum class Storage { Automatic, Parameter, Static, Shared, Device, Constant, Managed, Texture, Surface };

  std::string name; ///< Qualified.
  Span nameSpan;
  Span firstDeclaration; ///< Its identity, as in Node::declaration and Reference::declaration.
  Span span;             ///< From the specifiers to the end of the initialiser.
  Storage storage = Storage::Automatic;
  std::string writtenType; ///< As the user would write it, typedefs kept: "const Real *". Empty for `auto` and its kin.
  Type type;
  bool isExtern = false;
  bool isInternal = false; ///< Static, or in an unnamed namespace.
  bool isMember = false;
};

struct Function {
  enum class Space { Host, Device, HostDevice, Kernel };

  std::string name; ///< Qualified.
  Span nameSpan;
  Span firstDeclaration;
  Span span;           ///< The whole definition, with its template header and qualifiers.
  Span templateHeader; ///< "template <...>", for a function template.
  std::vector<std::string> templateParameters;
  Space space = Space::Host;
  bool isMember = false;
  bool isInternal = false;
  Passes passes;
  /// The kernels of this unit that reach it through calls; a kernel reaches itself.
  std::vector<std::string> kernels;
  std::vector<Variable> parameters;
  std::vector<Variable> locals;
  Node body;
  /// False if a parse error dropped part of `body`. What is missing from it then proves nothing.
  bool complete = true;
  /// A local constant is used where `body` does not show it, as in the bound of an array.
  bool hidesConstantUse = false;
  /// Its name stands somewhere without a call or a launch, so it may be entered through a pointer.
  bool isAddressTaken = false;
  /// A condition over it hangs on a macro whose value is not known.
  bool isDoubtful = false;
  FlowGraph flow;
};

struct Argument {
  Span span; ///< Nowhere if it is not one stretch of text beside the name, as with __VA_ARGS__.
  std::string type;
  std::optional<int64_t> value;
  bool isString = false; ///< A string literal, perhaps behind a macro or a cast.
};

/// A use of a watched name (knowledge/watched_names.h) that the project does not declare itself, or of a texture or
/// surface variable. Found in the token stream, so it is there even where the parse failed.
struct Reference {
  enum class Kind {
    Name,     ///< "cudaThreadExit", "cub::Max": qualified in full, through using-directives and aliases.
    Field,    ///< "cudaDeviceProp::clockRate".
    Variable, ///< A texture or surface reference, wherever it is not being declared.
    Assembly, ///< Inline PTX that some architecture lacks. The arguments are its string literals.
    Using,    ///< A using-directive for a watched namespace, at file scope.
  };

  Kind kind = Kind::Name;
  std::string name;
  Span span;        ///< The last identifier, where it is spelled: in a macro's body if that is where it stands.
  Span qualified;   ///< With the qualifiers written before it; for a field, from the start of the object if possible.
  Span site;        ///< As Node::site.
  Span declaration; ///< For a Variable.
  /// From the name to the closing parenthesis, if it is called and all of that is one stretch of text.
  Span call;
  bool isCall = false;
  bool hasTemplateArguments = false;
  bool isPasted = false; ///< Made with ##, so `span` is the macro's use and cannot be edited.
  /// A field whose object has no known type, or a name that a missing header might declare. Never an error.
  bool isUncertain = false;
  std::vector<Argument> arguments;
  int function = -1; ///< In Unit::functions; -1 also for names that need no context, like those of Thrust.
  /// In code that is compiled for the GPU: a kernel, a __device__ function or lambda, or the device pass of a
  /// __host__ __device__ one.
  bool onDevice = false;
  Passes passes;
  /// In a device function that no kernel can lead to, so the front end sees it but ptxas does not.
  bool isUnemitted = false;
};

struct Include {
  std::string name;
  Span span;      ///< The name, without its quotes or brackets.
  Span directive; ///< From the # to the closing quote or bracket.
  Path resolved;  ///< Empty unless it is one of the project's own files.
  bool isAngled = false;
  bool isConditional = false; ///< Inside an #if other than an include guard.
};

/// A watched macro in the condition of an #if, #elif or #ifdef that was evaluated.
struct MacroTest {
  std::string name;
  Span span;
  Span directive;
  bool isDefined = false;
  bool usesValue = false; ///< As opposed to only asking whether it is defined.
};

/// Which branch one compiler pass took of an #if that uses the value of __CUDA_ARCH__.
struct ArchitectureChoice {
  Span group;                ///< The #if.
  int architecture = 0;      ///< 0 for the host.
  Span branch;               ///< The directive that opens it. Nowhere if none was taken.
  bool isSeenByHost = false; ///< Host code uses a macro or a constant that this branch defines.
};

/// A name through which units are linked on the device. `id` is equal for equal entities in any unit.
struct DeviceSymbol {
  enum class Kind { Function, Variable, Kernel, KernelTemplate };

  Kind kind = Kind::Function;
  std::string id;
  std::string name;
  Span span; ///< The name in its definition; for a need, in its declaration.
  bool isInline = false;
  bool hasDefaultVisibility = false;
  bool isInHostPass = false; ///< The host pass sees its definition too, and so makes a stub for it.
  bool isSpecialisation = false;
};

/// A use of something that the unit declares but does not define, or a launch or runtime call from device code.
struct DeviceNeed {
  enum class Use { Call, Variable, HostLaunch, DeviceLaunch, RuntimeCall };

  Use use = Use::Call;
  DeviceSymbol symbol;
  bool isDefinedHere = false; ///< Only for a DeviceLaunch.
  Span span;
  std::string kernel; ///< A kernel of this unit that reaches the use, if any does.
  /// The ids of the exported device functions that reach it, through which another unit may.
  std::vector<std::string> reachedFrom;
};

/// One file, with all that it includes from the project, under one set of macros.
struct Unit {
  Path file;
  bool isCuda = false;
  bool isC = false;
  Condition condition;
  /// The steps in BuildFacts that compile it so. None if no build file covers it.
  std::vector<size_t> steps;
  /// What it is compiled for on the target: those of the build that remain, else the target's default.
  std::vector<int> architectures;

  std::vector<Reference> references;
  std::vector<Include> includes; ///< In the order met.
  std::vector<MacroTest> macroTests;
  /// The definitions that hold a reference or define a watched name; the device functions that reach those; and
  /// the functions that launch a kernel among them. Also all that code which waits on the device calls, and all that
  /// calls code which uses a texture.
  std::vector<Function> functions;
  /// At namespace or class scope: textures, surfaces and variables in device memory, once for each declaration.
  std::vector<Variable> variables;
  std::vector<DeviceSymbol> deviceDefinitions;
  std::vector<DeviceNeed> deviceNeeds;
  /// The newest architecture that it was built for, where the target has none of them. Else 0.
  int formerArchitecture = 0;
  std::vector<ArchitectureChoice> architectureChoices; ///< Only with a `formerArchitecture`, which is among them.
  std::vector<uint32_t> macroHashes;                   ///< Sorted.
  /// Each #error that is reached under a test of the toolkit's version, and of nothing unknown.
  std::vector<Span> versionRefusals;

  /// A header that no source includes.
  bool isLoneHeader() const { return sourceKindOf(file) >= SourceKind::CudaHeader; }
  /// Whether the command line, or a branch that is taken, defines the macro.
  bool defines(std::string_view macro) const { return std::ranges::binary_search(macroHashes, llvm::djbHash(macro)); }
};

struct SourceFacts {
  std::vector<Unit> units;
  std::vector<Gap> gaps;
  size_t parsedJobs = 0; ///< With those that the cache answered.
};

} // namespace culift
