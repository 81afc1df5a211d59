/* Adds the metadata of annotate.h to the user's functions. The code generator has no hook for that,
 * so statements and instructions are matched by their places in the source. */
#include "emulator/compiler/clang/annotate.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/BitVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <map>

using namespace clang;

namespace {

using place = std::pair<unsigned, unsigned>; /* a line and a column */

class annotator {
  public:
    explicit annotator(const FunctionDecl *function)
        : context(function->getASTContext()), sources(context.getSourceManager()) {
        for (const Stmt *child : function->getBody()->children())
            survey(child);
    }

    void annotate(llvm::Function &function) const {
        for (llvm::Instruction &instruction : llvm::instructions(function))
            if (auto *copy = dyn_cast<llvm::MemCpyInst>(&instruction))
                annotate_copy(*copy);
            else if (isa<llvm::AllocaInst>(instruction))
                annotate_slot(instruction);
    }

  private:
    const ASTContext &context;
    const SourceManager &sources;
    std::vector<std::pair<place, place>> blocks; /* each after those around it */
    std::map<std::pair<unsigned, uint64_t>, llvm::BitVector> data_bits; /* by line and size */

    place place_of(SourceLocation at) const {
        const PresumedLoc presumed = sources.getPresumedLoc(at);
        return presumed.isValid() ? place(presumed.getLine(), presumed.getColumn()) : place();
    }

    /* Padding, empty classes and the bits between bit-fields stay unmarked. So does a union, any of
     * whose members may be the one in use, unless it is the library's two names for a lane. */
    void mark_data(QualType type, uint64_t start, llvm::BitVector &bits) const {
        const CXXRecordDecl *record = type->getAsCXXRecordDecl();
        const uint64_t size = context.getTypeSize(type);
        if (const ConstantArrayType *array = context.getAsConstantArrayType(type)) {
            const uint64_t stride = context.getTypeSize(array->getElementType());
            for (uint64_t at = 0; at < size; at += stride)
                mark_data(array->getElementType(), start + at, bits);
        } else if (!record) {
            bits.set(start, start + size);
        } else if (!record->isUnion() || sources.isInSystemHeader(record->getLocation())) {
            mark_members(record, start, bits);
        }
    }

    void mark_members(const CXXRecordDecl *record, uint64_t start, llvm::BitVector &bits) const {
        const ASTRecordLayout &layout = context.getASTRecordLayout(record);
        for (const CXXBaseSpecifier &base : record->bases()) {
            const CXXRecordDecl *parent = base.getType()->getAsCXXRecordDecl();
            if (!base.isVirtual())
                mark_members(parent, start + context.toBits(layout.getBaseClassOffset(parent)),
                             bits);
        }
        for (const FieldDecl *field : record->fields()) {
            const uint64_t at = start + layout.getFieldOffset(field->getFieldIndex());
            if (!field->isBitField())
                mark_data(field->getType(), at, bits);
            else if (field->getIdentifier())
                bits.set(at,
                         at + field->getBitWidth()->EvaluateKnownConstInt(context).getZExtValue());
        }
    }

    /* Two types of one size on a line keep only the data that they share. */
    void note_assignment(const CallExpr *call) {
        const auto *method = dyn_cast_or_null<CXXMethodDecl>(call->getCalleeDecl());
        if (!method || !method->isTrivial() || method->getOverloadedOperator() != OO_Equal)
            return;
        const QualType type = call->getType();
        llvm::BitVector bits(context.getTypeSize(type));
        mark_data(type, 0, bits);
        const auto key = std::pair(place_of(call->getExprLoc()).first, uint64_t{bits.size() / 8});
        data_bits.try_emplace(key, bits).first->second &= bits;
    }

    void survey(const Stmt *statement) {
        if (!statement || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(statement))
            return;
        if (isa<CompoundStmt>(statement))
            blocks.emplace_back(
                place_of(statement->getBeginLoc()),
                place_of(sources.getExpansionRange(statement->getEndLoc()).getEnd()));
        if (const auto *call = dyn_cast<CallExpr>(statement))
            note_assignment(call);
        for (const Stmt *child : statement->children())
            survey(child);
    }

    void annotate_copy(llvm::MemCpyInst &copy) const {
        const auto *size = dyn_cast<llvm::ConstantInt>(copy.getLength());
        if (!size || !copy.getDebugLoc())
            return;
        const auto found = data_bits.find({copy.getDebugLoc().getLine(), size->getZExtValue()});
        if (found == data_bits.end() || found->second.all())
            return;
        std::string layout(size->getZExtValue(), CLANG_DATA_BYTE);
        for (unsigned bit = 0; bit < found->second.size(); bit++)
            if (!found->second[bit])
                layout[bit / 8] = '.';
        llvm::LLVMContext &owner = copy.getContext();
        copy.setMetadata(CLANG_LAYOUT_METADATA,
                         llvm::MDNode::get(owner, llvm::MDString::get(owner, layout)));
    }

    /* Widens the span to the uses of an address and of its parts. False if one has no place. */
    static bool span_uses(const llvm::Value &address, place &first, place &last) {
        for (const llvm::User *user : address.users()) {
            const llvm::DebugLoc &at = cast<llvm::Instruction>(user)->getDebugLoc();
            if (!at || at.getLine() == 0 ||
                (isa<llvm::GetElementPtrInst, llvm::CastInst>(user) &&
                 !span_uses(*user, first, last)))
                return false;
            first = std::min(first, place(at.getLine(), at.getCol()));
            last = std::max(last, place(at.getLine(), at.getCol()));
        }
        return true;
    }

    /* A variable is always initialised where it is declared, if only with a pattern. So its block
     * is the innermost that holds all its uses. */
    void annotate_slot(llvm::Instruction &slot) const {
        place first(UINT_MAX, 0), last;
        const bool lends_address = llvm::any_of(slot.users(), [&](const llvm::User *user) {
            return llvm::getLoadStorePointerOperand(user) != &slot;
        });
        if (!lends_address || !span_uses(slot, first, last))
            return;
        for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
            if (first < block->first || block->second < last)
                continue;
            SmallVector<llvm::Metadata *, 4> numbers;
            for (const unsigned number : {block->first.first, block->first.second,
                                          block->second.first, block->second.second})
                numbers.push_back(llvm::ConstantAsMetadata::get(
                    llvm::ConstantInt::get(llvm::Type::getInt32Ty(slot.getContext()), number)));
            slot.setMetadata(CLANG_SCOPE_METADATA, llvm::MDNode::get(slot.getContext(), numbers));
            return;
        }
    }
};

GlobalDecl with_body(const FunctionDecl *function) {
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
        return {constructor, Ctor_Base};
    if (const auto *destructor = dyn_cast<CXXDestructorDecl>(function))
        return {destructor, Dtor_Base};
    return function;
}

} // namespace

void foil::annotate(CodeGenerator &generator, const FunctionDecl *function) {
    if (!generator.GetModule() || !function->getBody() ||
        function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation()))
        return;
    if (llvm::Function *code =
            generator.GetModule()->getFunction(generator.GetMangledName(with_body(function))))
        annotator(function).annotate(*code);
}
