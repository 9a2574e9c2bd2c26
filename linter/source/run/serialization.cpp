#include "source/run/serialization.h"

#include "text/archive.h"

namespace culift {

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
              isInternal, passes, kernels, parameters, locals, body, complete, hidesConstantUse, isAddressTaken,
              isDoubtful, flow)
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
CULIFT_FIELDS(CodePlace, file, branch)
CULIFT_FIELDS(ParseResult, units, gaps, read, explored)
CULIFT_FIELDS(AskingFile, file, branches, ways)
CULIFT_FIELDS(ParseJob, file, language, standard, defines, includeFolders, forcedIncludes, architectures,
              formerArchitecture, target, rdc, keepsDeadCode, isLoneHeader, mayLink, switchedMacros, unknownMacros,
              cudaHeaderNames, probedHeaders, focus, exploredHeaders, askingFiles, tellingFiles)

std::string serialize(const ParseJob &job, Path root) { return bytesOf(job, root); }

std::string serialize(const ParseResult &result, Path root) { return bytesOf(result, root); }

std::optional<ParseResult> deserialize(std::string_view bytes, Path root) {
  return fromBytes<ParseResult>(bytes, root);
}

} // namespace culift
