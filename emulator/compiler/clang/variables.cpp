/* A variable's type is flattened here into the pieces that a watch prints, so that the interpreter
 * needs to know only scalars:
 *
 *     struct { float2 v; int n; }       "{v = (" FLOAT   ", " FLOAT   "), n = " SIGNED   "}"
 */
#include "emulator/compiler/clang/variables.h"

#include "emulator/runtime/inspection.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

/* Named, because LLVM and clang share many names, and the linter reads the bridge as one file. */
namespace foil::debug_info {

using namespace llvm;

namespace {

constexpr uint64_t max_elements = 32; /* of one array */
constexpr size_t max_scalars = 256;   /* of one variable */

/* Without typedefs and qualifiers. Null for void. */
const DIType *plain(const DIType *type) {
    const auto *derived = dyn_cast_or_null<DIDerivedType>(type);
    const bool is_alias =
        derived && is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type,
                                 dwarf::DW_TAG_volatile_type, dwarf::DW_TAG_restrict_type},
                                derived->getTag());
    return is_alias ? plain(derived->getBaseType()) : type;
}

uint64_t bits_of(const DIType *type) {
    return plain(type) ? plain(type)->getSizeInBits() : 0;
}

bool is_reference(const DIType *type) {
    return type && (type->getTag() == dwarf::DW_TAG_reference_type ||
                    type->getTag() == dwarf::DW_TAG_rvalue_reference_type);
}

show_format format_of(const DIBasicType *type) {
    switch (type->getEncoding()) {
    case dwarf::DW_ATE_boolean: return SHOW_BOOL;
    case dwarf::DW_ATE_signed:
    case dwarf::DW_ATE_signed_char: return SHOW_SIGNED;
    case dwarf::DW_ATE_float:
        if (type->getSizeInBits() == 32)
            return SHOW_FLOAT;
        return type->getName() == "__bf16" ? SHOW_BFLOAT : SHOW_HALF; /* DWARF has one encoding */
    default: return SHOW_UNSIGNED;
    }
}

struct member {
    const DIDerivedType *declared;
    uint64_t first_bit;
};

/* Those of bases come first. */
void list_members(const DICompositeType *record, uint64_t first_bit, std::vector<member> &found) {
    for (const DINode *element : record->getElements()) {
        const auto *each = dyn_cast<DIDerivedType>(element);
        if (!each || each->isStaticMember())
            continue;
        const auto *base = dyn_cast_or_null<DICompositeType>(plain(each->getBaseType()));
        if (each->getTag() == dwarf::DW_TAG_inheritance && base)
            list_members(base, first_bit + each->getOffsetInBits(), found);
        else if (each->getTag() == dwarf::DW_TAG_member)
            found.push_back({each, first_bit + each->getOffsetInBits()});
    }
}

class flattener {
  public:
    explicit flattener(StringRef stdlib_directory) : library(stdlib_directory) {
    }

    json_t *flatten(const DIType *type, uint64_t first_bit) {
        add(type, first_bit, 0);
        if (!text.empty())
            add_piece(SHOW_NOTHING, 0, 0);
        return pieces;
    }

  private:
    StringRef library;
    json_t *pieces = json_array();
    std::string text; /* since the last piece */

    json_t *add_piece(show_format format, uint64_t first_bit, uint64_t bits) {
        json_t *piece = json_pack("{s:s, s:i, s:I, s:i}", "text", text.c_str(), "format", format,
                                  "first_bit", json_int_t(first_bit), "bits", int(bits));
        text.clear();
        return json_array_append_new(pieces, piece) == 0 ? piece : nullptr;
    }

    /* False when the list is cut short. */
    bool start_item(uint64_t index, uint64_t limit) {
        text += index ? ", " : "";
        const bool fits = index < limit && json_array_size(pieces) < max_scalars;
        text += fits ? "" : "...";
        return fits;
    }

    void add_array(const DICompositeType *array, unsigned axis, uint64_t first_bit, uint64_t bits) {
        if (axis == array->getElements().size()) {
            add(array->getBaseType(), first_bit, 0);
            return;
        }
        const auto *length = dyn_cast_if_present<ConstantInt *>(
            cast<DISubrange>(array->getElements()[axis])->getCount());
        const uint64_t count = length && !length->isNegative() ? length->getZExtValue() : 0;
        text += '[';
        for (uint64_t i = 0; i < count && start_item(i, max_elements); i++)
            add_array(array, axis + 1, first_bit + (i * (bits / count)), bits / count);
        text += ']';
    }

    void add_enumeration(const DICompositeType *type, uint64_t first_bit, uint64_t bits) {
        const auto *base = dyn_cast_or_null<DIBasicType>(plain(type->getBaseType()));
        const bool is_signed = base && format_of(base) == SHOW_SIGNED;
        json_t *names = json_object();
        for (const DINode *element : type->getElements()) {
            const auto *each = cast<DIEnumerator>(element);
            json_object_set_new(names, toString(each->getValue(), 10, is_signed).c_str(),
                                json_string(each->getName().str().c_str()));
        }
        json_object_set_new(add_piece(is_signed ? SHOW_SIGNED : SHOW_UNSIGNED, first_bit, bits),
                            "names", names);
    }

    /* The library's classes are shown as Metal has them. Each lane of a vector is a union of its
     * two names, and a matrix, an array or an atomic is its one member. */
    void add_record(const DICompositeType *record, uint64_t first_bit) {
        std::vector<member> members;
        list_members(record, first_bit, members);
        const bool is_library = record->getFilename().starts_with(library) && !members.empty();
        const bool is_lane = is_library && record->getTag() == dwarf::DW_TAG_union_type;
        if (is_lane || (is_library && members.size() == 1)) {
            add(members[0].declared->getBaseType(), members[0].first_bit, 0);
            return;
        }
        const bool is_vector = is_library && members[0].declared->getName().empty();
        text += is_vector ? '(' : '{';
        for (size_t i = 0; i < members.size() && start_item(i, members.size()); i++) {
            const DIDerivedType *each = members[i].declared;
            if (!each->getName().empty())
                text += each->getName().str() + " = ";
            add(each->getBaseType(), members[i].first_bit,
                each->isBitField() ? each->getSizeInBits() : 0);
        }
        text += is_vector ? ')' : '}';
    }

    /* `field_bits` is 0 unless it is a bit-field. */
    void add(const DIType *declared, uint64_t first_bit, uint64_t field_bits) {
        const DIType *type = plain(declared);
        const uint64_t bits = field_bits ? field_bits : bits_of(type);
        const auto *basic = dyn_cast_or_null<DIBasicType>(type);
        const auto *composite = dyn_cast_or_null<DICompositeType>(type);
        if (is_reference(type) || (type && type->getTag() == dwarf::DW_TAG_pointer_type))
            json_object_set_new(
                add_piece(SHOW_POINTER, first_bit, 64), "stride",
                json_integer(json_int_t(bits_of(cast<DIDerivedType>(type)->getBaseType()) / 8)));
        else if (basic && bits > 0 && bits <= 64)
            add_piece(format_of(basic), first_bit, bits);
        else if (!composite)
            text += '?';
        else if (composite->getTag() == dwarf::DW_TAG_array_type)
            add_array(composite, 0, first_bit, bits);
        else if (composite->getTag() == dwarf::DW_TAG_enumeration_type)
            add_enumeration(composite, first_bit, bits);
        else
            add_record(composite, first_bit);
    }
};

struct variable {
    const DIVariable *declared;
    Value *storage;
    const DIExpression *path; /* from the storage to the variable; may be null */
};

/* LLVM 19 moved declarations from calls into records beside the instructions. */
void add_declared_at(Instruction &instruction, std::vector<variable> &found) {
#if LLVM_VERSION_MAJOR >= 19
    for (DbgVariableRecord &each : filterDbgVars(instruction.getDbgRecordRange()))
        if (each.isDbgDeclare())
            found.push_back({each.getVariable(), each.getAddress(), each.getExpression()});
#endif
    if (const auto *call = dyn_cast<DbgDeclareInst>(&instruction))
        found.push_back({call->getVariable(), call->getAddress(), call->getExpression()});
}

bool is_parameter(const variable &each) {
    const auto *local = dyn_cast<DILocalVariable>(each.declared);
    return local && local->isParameter();
}

/* Threadgroup variables are static ones to clang, and so globals. */
std::vector<variable> declared_before(Instruction *before) {
    std::vector<variable> found, later;
    bool has_passed = false;
    for (BasicBlock &block : *before->getFunction())
        for (Instruction &each : block)
            add_declared_at(each, (has_passed |= &each == before) ? later : found);
    copy_if(later, std::back_inserter(found), is_parameter);
    for (GlobalVariable &global : before->getModule()->globals()) {
        SmallVector<DIGlobalVariableExpression *, 1> described;
        global.getDebugInfo(described);
        if (!described.empty() &&
            isa_and_nonnull<DILocalScope>(described[0]->getVariable()->getScope()))
            found.push_back({described[0]->getVariable(), &global, nullptr});
    }
    stable_sort(found, [](const variable &a, const variable &b) {
        return (is_parameter(a) ? 0 : a.declared->getLine()) <
               (is_parameter(b) ? 0 : b.declared->getLine());
    });
    return found;
}

/* How many scopes out from `inner` the variable is declared, or -1 if it is in another. */
int distance(const DIScope *inner, const variable &each) {
    const DIScope *own =
        cast<DILocalScope>(each.declared->getScope())->getNonLexicalBlockFileScope();
    for (int steps = 0; isa_and_nonnull<DILocalScope>(inner); inner = inner->getScope(), steps++)
        if (inner == own)
            return steps;
    return -1;
}

bool is_users(const variable &each) {
    const auto *local = dyn_cast<DILocalVariable>(each.declared);
    const StringRef name = each.declared->getName();
    return each.storage && !name.empty() && !name.starts_with("__foil_") &&
           (!local || !local->isArtificial() || local->isObjectPointer());
}

/* A reference is shown as what it refers to, and so is `this`. */
json_t *describe(const variable &each, StringRef stdlib_directory) {
    const auto *local = dyn_cast<DILocalVariable>(each.declared);
    const bool is_this = local && local->isObjectPointer();
    const DIType *type = plain(each.declared->getType());
    int indirections = 0;
    uint64_t offset = 0;
    if (each.path) {
        for (const DIExpression::ExprOperand &step : each.path->expr_ops()) {
            indirections += step.getOp() == dwarf::DW_OP_deref;
            offset += step.getOp() == dwarf::DW_OP_plus_uconst ? step.getArg(0) : 0;
        }
    }
    if ((is_this || is_reference(type)) && offset == 0) {
        type = cast<DIDerivedType>(type)->getBaseType();
        indirections++;
    }
    const std::string name = is_this ? "*this" : each.declared->getName().str();
    return json_pack("{s:s, s:i, s:o}", "name", name.c_str(), "indirections", indirections,
                     "pieces", flattener(stdlib_directory).flatten(type, 8 * offset));
}

void describe_all(LLVMValueRef before, LLVMValueRef scope, const char *stdlib_directory,
                  json_t *variables, LLVMValueRef *storage, size_t capacity) {
    const DIScope *inner = unwrap<Instruction>(scope)->getDebugLoc()->getScope();
    std::vector<variable> all = declared_before(unwrap<Instruction>(before));
    erase_if(all,
             [&](const variable &each) { return !is_users(each) || distance(inner, each) < 0; });
    for (const variable &each : all) {
        const bool is_hidden = any_of(all, [&](const variable &other) {
            return other.declared->getName() == each.declared->getName() &&
                   distance(inner, other) < distance(inner, each);
        });
        const size_t count = json_array_size(variables);
        if (!is_hidden && count < capacity &&
            json_array_append_new(variables, describe(each, stdlib_directory)) == 0)
            storage[count] = wrap(each.storage->stripPointerCasts());
    }
}

} // namespace
} // namespace foil::debug_info

void clang_describe_variables(LLVMValueRef before, LLVMValueRef scope, const char *stdlib_directory,
                              json_t *variables, LLVMValueRef *storage, size_t capacity) {
    foil::debug_info::describe_all(before, scope, stdlib_directory, variables, storage, capacity);
}
