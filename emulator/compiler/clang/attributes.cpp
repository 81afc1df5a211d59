/* Foil's own attributes. clang applies an attribute after it has made a declaration and before it
 * checks it or looks for earlier ones. That is the moment at which Metal's declarations can become
 * what C++ accepts, with their types known. */
#include "emulator/compiler/clang/unit.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>

using namespace clang;

#define EVERY_VARIABLE "foil_variable"

namespace {

/* `int f() const device` takes only objects in that space, and `this` points there.
 *
 * clang would let a thread's object call such a method too, unless their qualifiers also differ in
 * something else, so it gets `restrict`, which no object has. That leaves it tied with the `thread`
 * form for an object in its own space, and `enable_if` breaks the tie. */
void place_method(Sema &sema, Decl *declaration, LangAS space) {
    auto *method = dyn_cast<CXXMethodDecl>(declaration);
    TypeSourceInfo *written = method ? method->getTypeSourceInfo() : nullptr;
    const auto *type = written ? dyn_cast<FunctionProtoType>(written->getType()) : nullptr;
    if (!type || !method->isImplicitObjectMemberFunction()) {
        sema.Diag(declaration->getLocation(), diag::err_attribute_address_function_type);
        return;
    }
    ASTContext &context = sema.Context;
    FunctionProtoType::ExtProtoInfo info = type->getExtProtoInfo();
    info.TypeQuals.setAddressSpace(space);
    if (!isa<CXXConstructorDecl, CXXDestructorDecl>(method)) {
        info.TypeQuals.addRestrict();
        if (space == LangAS::sycl_global_host)
            info.TypeQuals.addConst();
        Expr *always =
            new (context) CXXBoolLiteralExpr(true, context.BoolTy, method->getLocation());
        method->addAttr(EnableIfAttr::CreateImplicit(context, always, "", method->getLocation()));
    }
    const QualType placed =
        context.getFunctionType(type->getReturnType(), type->getParamTypes(), info);
    method->setType(placed);
    written->overrideType(placed);
}

/* An automatic variable can have no address space. There is one of these for many threads, as there
 * is of a static one; lower.cpp does the rest. */
void share_variable(Sema &sema, Decl *declaration) {
    auto *variable = dyn_cast<VarDecl>(declaration);
    if (variable && variable->isLocalVarDecl() &&
        foil::space_of(sema.Context.getBaseElementType(variable->getType())) == CLANG_THREADGROUP)
        variable->setStorageClass(SC_Static);
}

/* clang refuses `device float x[2]` as a parameter, as it does `device float x`, although the first
 * is a pointer. Written as one, it also passes in a template's instances. */
void decay_parameter(Sema &sema, Decl *declaration) {
    auto *parameter = dyn_cast<ParmVarDecl>(declaration);
    if (!parameter || !parameter->getOriginalType()->isArrayType() ||
        !foil::retract_error(sema.getDiagnostics(), diag::err_arg_with_address_space))
        return;
    parameter->setInvalidDecl(false);
    const QualType pointer = sema.Context.getArrayDecayedType(parameter->getOriginalType());
    parameter->setType(pointer);
    parameter->setTypeSourceInfo(
        sema.Context.getTrivialTypeSourceInfo(pointer, parameter->getLocation()));
}

/* A function constant or another program-scope input gets its value from outside. */
void make_input(Decl *declaration) {
    auto *variable = dyn_cast<VarDecl>(declaration);
    if (!variable || !variable->isFileVarDecl())
        return;
    variable->setStorageClass(SC_Extern);
    variable->setConstexpr(false);
}

/* Sema leaves an explicit instantiation alone if it believes that the body is on its way. */
void defer(Decl *declaration) {
    auto *function = dyn_cast<FunctionDecl>(declaration);
    if (function && !function->isDefined())
        function->setWillHaveBody();
}

/* clang 18 gives `restrict` to `*this` and its members, and not to the pointer. So a method goes
 * without it while its body is parsed or instantiated. */
void set_restrict([[maybe_unused]] Decl *declaration, [[maybe_unused]] bool is_restrict) {
#if CLANG_VERSION_MAJOR < 19
    auto *method = dyn_cast_or_null<CXXMethodDecl>(declaration);
    if (!method || !method->hasAttr<EnableIfAttr>() ||
        !method->getMethodQualifiers().hasAddressSpace())
        return;
    const auto *type = method->getType()->castAs<FunctionProtoType>();
    FunctionProtoType::ExtProtoInfo info = type->getExtProtoInfo();
    info.TypeQuals.removeRestrict();
    if (is_restrict)
        info.TypeQuals.addRestrict();
    method->setType(method->getASTContext().getFunctionType(type->getReturnType(),
                                                            type->getParamTypes(), info));
#endif
}

/* To clang, `thread T *` is `T *`, so it deduces another address space as part of T. An error at
 * this point makes the deduction fail, as it does in Metal. */
void check_deduced(clang_unit &unit, const TypeSourceInfo *written,
                   const TemplateParameterList *list, ArrayRef<TemplateArgument> deduced) {
    const QualType pointee = written ? written->getType()->getPointeeType() : QualType();
    const auto *parameter = pointee.isNull() ? nullptr : pointee->getAs<TemplateTypeParmType>();
    if (!parameter || pointee.hasAddressSpace() || parameter->getDepth() != list->getDepth() ||
        parameter->getIndex() >= deduced.size())
        return;
    const TemplateArgument &argument = deduced[parameter->getIndex()];
    const SourceLocation at = written->getTypeLoc().getBeginLoc();
    if (argument.getKind() == TemplateArgument::Type && argument.getAsType().hasAddressSpace() &&
        unit.beside_thread.contains(foil::spelling_place(unit, at)))
        unit.sema->Diag(at, diag::err_address_space_mismatch_templ_inst)
            << pointee << argument.getAsType();
}

template <typename Partial>
void check_deduced_partial(clang_unit &unit, const Decl *entity,
                           ArrayRef<TemplateArgument> deduced) {
    if (const auto *partial = dyn_cast_or_null<Partial>(entity))
        for (const TemplateArgumentLoc &written : partial->getTemplateArgsAsWritten()->arguments())
            if (written.getArgument().getKind() == TemplateArgument::Type)
                check_deduced(unit, written.getTypeSourceInfo(), partial->getTemplateParameters(),
                              deduced);
}

class template_watcher final : public TemplateInstantiationCallback {
  public:
    explicit template_watcher(clang_unit &owner) : unit(owner) {
    }

    void initialize(const Sema &) override {
    }

    void finalize(const Sema &) override {
    }

    void atTemplateBegin(const Sema &, const Sema::CodeSynthesisContext &step) override {
        if (step.Kind == Sema::CodeSynthesisContext::TemplateInstantiation)
            set_restrict(step.Entity, false);
        if (step.Kind != Sema::CodeSynthesisContext::DeducedTemplateArgumentSubstitution)
            return;
        const ArrayRef<TemplateArgument> deduced = step.template_arguments();
        if (const auto *function = dyn_cast_or_null<FunctionTemplateDecl>(step.Entity))
            for (const ParmVarDecl *parameter : function->getTemplatedDecl()->parameters())
                check_deduced(unit, parameter->getTypeSourceInfo(),
                              function->getTemplateParameters(), deduced);
        check_deduced_partial<ClassTemplatePartialSpecializationDecl>(unit, step.Entity, deduced);
        check_deduced_partial<VarTemplatePartialSpecializationDecl>(unit, step.Entity, deduced);
    }

    void atTemplateEnd(const Sema &, const Sema::CodeSynthesisContext &step) override {
        if (step.Kind == Sema::CodeSynthesisContext::TemplateInstantiation)
            set_restrict(step.Entity, true);
    }

  private:
    clang_unit &unit;
};

class foil_attribute final : public ParsedAttrInfo {
  public:
    foil_attribute() {
        static const Spelling spellings[] = {
#define SPACE(NAME, word, attribute, clang_name) {ParsedAttr::AS_GNU, CLANG_METHOD_IN word},
#include "emulator/compiler/clang/spaces.def"
            {ParsedAttr::AS_GNU, EVERY_VARIABLE},
            {ParsedAttr::AS_GNU, CLANG_BODY_BEGINS},
            {ParsedAttr::AS_GNU, CLANG_BODY_ENDS},
            {ParsedAttr::AS_GNU, CLANG_INPUT},
            {ParsedAttr::AS_GNU, CLANG_DEFERRED}};
        Spellings = spellings;
        IsSupportedByPragmaAttribute = true;
    }

    AttrHandling handleDeclAttribute(Sema &sema, Decl *declaration,
                                     const ParsedAttr &parsed) const override {
        const StringRef name = parsed.getAttrName()->getName();
        if (name == EVERY_VARIABLE) {
            share_variable(sema, declaration);
            decay_parameter(sema, declaration);
        }
        if (name == CLANG_BODY_BEGINS || name == CLANG_BODY_ENDS)
            set_restrict(sema.getCurFunctionDecl(), name == CLANG_BODY_ENDS);
        if (name == CLANG_INPUT)
            make_input(declaration);
        if (name == CLANG_DEFERRED)
            defer(declaration);
#define SPACE(NAME, word, attribute, clang_name)                                                   \
    if (name == CLANG_METHOD_IN word)                                                              \
        place_method(sema, declaration, clang_name);
#include "emulator/compiler/clang/spaces.def"
        return AttributeApplied;
    }
};

const ParsedAttrInfoRegistry::Add<foil_attribute> registration("foil", "Metal's declarations");

} // namespace

void foil::apply_attributes(clang_unit &unit) {
    std::vector<Token> source = std::exchange(unit.fed, {});
    clang_feed_pragma(
        &unit, 0, "clang attribute push(__attribute__((" EVERY_VARIABLE ")), apply_to = variable)");
    llvm::append_range(unit.fed, source);
    unit.sema->TemplateInstCallbacks.push_back(std::make_unique<template_watcher>(unit));
}

/* clang would write the body at its first use, when it cannot be watched. */
void foil::define_assignments(Sema &sema, CXXRecordDecl *record) {
    if (CLANG_VERSION_MAJOR >= 19 || record->isDependentContext() || record->isInvalidDecl())
        return;
    for (CXXMethodDecl *method : record->methods())
        if (method->isCopyAssignmentOperator() && method->isDefaulted() && !method->isDeleted() &&
            method->getMethodQualifiers().hasAddressSpace() && !method->hasBody()) {
            set_restrict(method, false);
            sema.DefineImplicitCopyAssignment(method->getLocation(), method);
            set_restrict(method, true);
        }
}

bool foil::is_deferred(const FunctionDecl *function) {
    return function->willHaveBody() &&
           function->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDefinition;
}
