#include "source/extract/annotations.h"

#include "source/extract/descriptions.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>

namespace culift {
namespace {

bool isAnnotated(const clang::Decl &declaration, llvm::StringRef word) {
  return llvm::any_of(declaration.getMostRecentDecl()->specific_attrs<clang::AnnotateAttr>(),
                      [&](const clang::AnnotateAttr *each) { return each->getAnnotation() == word; });
}

/// The name of the stand-in template that the type is made from, if any.
llvm::StringRef standInNameOf(clang::QualType type) {
  const clang::Type *element = type.getNonReferenceType()->getBaseElementTypeUnsafe();
  const clang::NamedDecl *named = element->getAsCXXRecordDecl();
  if (const auto *dependent = element->getAs<clang::TemplateSpecializationType>(); dependent && !named)
    named = dependent->getTemplateName().getAsTemplateDecl();
  return named && named->getIdentifier() && !isProjectDeclaration(*named) ? named->getName() : "";
}

} // namespace

Function::Space spaceOf(const clang::FunctionDecl &function) {
  if (isAnnotated(function, "kernel"))
    return Function::Space::Kernel;
  if (!isAnnotated(function, "device"))
    return Function::Space::Host;
  return isAnnotated(function, "host") ? Function::Space::HostDevice : Function::Space::Device;
}

Variable::Storage storageOf(const clang::VarDecl &variable) {
  using enum Variable::Storage;
  if (llvm::isa<clang::ParmVarDecl>(variable))
    return Parameter;
  for (const auto &[word, storage] : {std::pair("shared", Shared), {"constant", Constant}, {"managed", Managed}})
    if (isAnnotated(variable, word))
      return storage;
  if (!variable.hasGlobalStorage())
    return Automatic;
  const llvm::StringRef made = standInNameOf(variable.getType());
  return made == "texture" ? Texture : made == "surface" ? Surface : isAnnotated(variable, "device") ? Device : Static;
}

bool isTextureOrSurface(const clang::VarDecl &variable) {
  return llvm::is_contained({Variable::Storage::Texture, Variable::Storage::Surface}, storageOf(variable));
}

} // namespace culift
