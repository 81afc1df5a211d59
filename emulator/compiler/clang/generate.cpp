/* Makes an LLVM module of some entry points. clang's code generator is given only the definitions
 * that they reach, so the cost follows the kernels and not the size of their library. */
#include "emulator/compiler/clang/annotate.h"
#include "emulator/compiler/clang/unit.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

using namespace clang;

namespace {

using declarations = std::vector<NamedDecl *>;

/* Null if this source lacks it. */
NamedDecl *definition_of(NamedDecl *declaration) {
    if (auto *function = dyn_cast<FunctionDecl>(declaration))
        return function->getDefinition();
    auto *variable = cast<VarDecl>(declaration);
    return variable->getDefinition() ? variable->getDefinition()
                                     : variable->getInitializingDeclaration();
}

/* The variables that the attributes of a parameter, or of its members, name. */
void add_attribute_variables(const ValueDecl *input, declarations &found) {
    for (const auto *attribute : input->specific_attrs<AnnotateAttr>())
        for (Expr *argument : foil::arguments_of(attribute))
            if (auto *name = dyn_cast<DeclRefExpr>(argument->IgnoreParenImpCasts()))
                if (auto *variable = dyn_cast<VarDecl>(name->getDecl());
                    variable && variable->isFileVarDecl())
                    found.push_back(variable);
    if (const RecordDecl *record = input->getType()->getAsRecordDecl())
        for (const FieldDecl *field : record->fields())
            add_attribute_variables(field, found);
}

declarations attribute_variables(const FunctionDecl *entry) {
    declarations found;
    for (const ParmVarDecl *parameter : entry->parameters())
        add_attribute_variables(parameter, found);
    return found;
}

/* Lists what the roots reach, each after what it names, so that constants are initialised in order.
 */
class closure {
  public:
    explicit closure(clang_unit &owner) : unit(owner) {
    }

    declarations order;

    void add(NamedDecl *declaration) {
        if (!seen.insert(declaration->getCanonicalDecl()).second ||
            unit.diagnostics->hasErrorOccurred())
            return;
        NamedDecl *definition = definition_of(declaration);
        if (definition)
            for (NamedDecl *used : uses_of(definition))
                add(used);
        order.push_back(definition ? definition : declaration);
    }

  private:
    clang_unit &unit;
    llvm::DenseSet<const Decl *> seen;

    declarations uses_of(NamedDecl *definition) {
        if (const auto known = unit.uses.find(definition); known != unit.uses.end())
            return known->second;
        auto *function = dyn_cast<FunctionDecl>(definition);
        if (function && foil::is_deferred(function))
            foil::instantiate(unit, function);
        if (unit.diagnostics->hasErrorOccurred())
            return {};
        const declarations uses = foil::lower(unit, definition);
        return unit.uses[definition] = uses;
    }
};

/* The code generator would turn each into a call, which keeps a parameter in memory. */
template <typename Body> void without_annotations(const declarations &all, Body body) {
    std::vector<std::pair<Decl *, AttrVec>> saved;
    const auto strip = [&](Decl *declaration) {
        if (!declaration->hasAttr<AnnotateAttr>())
            return;
        saved.emplace_back(declaration, declaration->getAttrs());
        declaration->dropAttr<AnnotateAttr>();
    };
    for (NamedDecl *declaration : all) {
        strip(declaration);
        if (auto *function = dyn_cast<FunctionDecl>(declaration))
            llvm::for_each(function->parameters(), strip);
    }
    body();
    for (auto &[declaration, attributes] : saved)
        for (Attr *attribute : attributes)
            if (isa<AnnotateAttr>(attribute))
                declaration->addAttr(attribute);
}

llvm::Module *emit(clang_unit &unit, const declarations &roots, const declarations &all) {
    CompilerInstance &compiler = *unit.compiler;
    auto *context = new llvm::LLVMContext; /* the module's owner disposes of it */
    std::unique_ptr<CodeGenerator> generator(
        CreateLLVMCodeGen(*unit.diagnostics, "library", &compiler.getVirtualFileSystem(),
                          compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(),
                          compiler.getCodeGenOpts(), *context));
    generator->Initialize(*unit.context);
    for (NamedDecl *declaration : all)
        generator->HandleTopLevelDecl(DeclGroupRef(declaration));
    /* A static or inline root is emitted only if something asks for it. */
    for (NamedDecl *root : roots)
        if (auto *variable = dyn_cast<VarDecl>(root))
            generator->GetAddrOfGlobal(variable, false);
        else if (!isa<CXXMethodDecl>(root))
            generator->GetAddrOfGlobal(cast<FunctionDecl>(root), false);
    generator->HandleTranslationUnit(*unit.context);
    for (const NamedDecl *declaration : all)
        if (const auto *function = dyn_cast<FunctionDecl>(declaration))
            foil::annotate(*generator, function);
    std::unique_ptr<llvm::Module> module(generator->ReleaseModule());
    generator.reset();
    if (!module)
        delete context;
    return module.release();
}

} // namespace

bool clang_check_all(clang_unit *unit) {
    for (FunctionDecl *entry : unit->entries)
        if (foil::is_deferred(entry))
            foil::instantiate(*unit, entry);
    return !unit->diagnostics->hasErrorOccurred();
}

char *clang_demangle(const char *symbol) {
    return strdup(llvm::demangle(symbol).c_str());
}

LLVMModuleRef clang_generate(clang_unit *unit, const size_t *chosen, size_t count, bool exports) {
    declarations roots = exports ? unit->exports : declarations{};
    for (const size_t position : ArrayRef(chosen, count)) {
        roots.push_back(unit->entries[position]);
        llvm::append_range(roots, attribute_variables(unit->entries[position]));
    }
    closure reached(*unit);
    for (NamedDecl *root : roots)
        reached.add(root);
    if (unit->diagnostics->hasErrorOccurred())
        return nullptr;
    llvm::Module *module = nullptr;
    without_annotations(reached.order, [&] { module = emit(*unit, roots, reached.order); });
    return llvm::wrap(module);
}

void clang_find_inputs(clang_unit *unit, size_t entry, bool *reached) {
    closure named(*unit);
    named.add(unit->entries[entry]);
    for (NamedDecl *variable : attribute_variables(unit->entries[entry]))
        named.add(variable);
    for (const NamedDecl *declaration : named.order)
        for (size_t i = 0; isa<VarDecl>(declaration) && i < unit->inputs.size(); i++)
            reached[i] |= declaresSameEntity(declaration, unit->inputs[i]);
}
