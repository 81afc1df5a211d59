/* Address spaces, and the words that mean something else to clang. */
#include "emulator/compiler/front/rewrite.h"

#define RESERVED_IN_OPENCL                                                                         \
    "global local generic pipe read_only write_only read_write vec_step addrspace_cast "           \
    "sampler_t event_t clk_event_t queue_t reserve_id_t image1d_t image1d_array_t "                \
    "image1d_buffer_t image2d_t image2d_array_t image2d_depth_t image3d_t to_global to_local "     \
    "image2d_array_depth_t image2d_msaa_t image2d_array_msaa_t image2d_msaa_depth_t "              \
    "image2d_array_msaa_depth_t "                                                                  \
    "to_private read_pipe write_pipe enqueue_kernel printf atomic_int atomic_uint atomic_long "    \
    "atomic_ulong atomic_half atomic_float atomic_double atomic_flag atomic_size_t "               \
    "atomic_intptr_t atomic_uintptr_t atomic_ptrdiff_t"

static bool qualifies_method(const token *at) {
    const token *before = at - 1;
    const token *after = at + 1;
    while (token_in(before, "const volatile"))
        before--;
    while (token_in(after, "const volatile"))
        after++;
    if (token_in(after, "& &&"))
        after++;
    return token_is(before, ")") && !token_in(before->partner - 1, "decltype __attribute__") &&
           token_in(after, "{ ; : = -> noexcept __attribute__ [");
}

/* The attribute that stands for `device` does not parse here, so a device method takes any object
 * in __global. Its enable_if tells `const device` from `constant`, and settles the tie for a
 * temporary, which clang lets call a method of any address space. */
static void respell_method_qualifier(job *work, token *at) {
    token *last = at;
    while (token_in(last + 1, "const volatile & && noexcept"))
        last++;
    const token *close = at - 1;
    while (!token_is(close, ")"))
        close--;
    if (token_is(at, "thread")) {
        at->replacement = "";
    } else if (token_is(at, "threadgroup")) {
        at->replacement = "__local";
    } else if (token_is(at, "device")) {
        at->replacement = "__global";
        if (!token_is(last + 1, "->"))
            token_append(work, last, "__attribute__((enable_if(true, \"\")))");
    } else {
        const token *name = close->partner - 1;
        const token *scope = close->enclosing;
        bool is_constructor = token_is(name - 1, "::") && token_same(name - 2, name);
        for (const token *head = scope ? scope - 1 : NULL;
             head && head->kind != TOKEN_END && !token_in(head, "; { }"); head--)
            is_constructor |= token_same(head, name) && !token_is(name - 1, "operator");
        at->replacement = is_constructor ? "__constant" : "const __global";
    }
}

/* Whether the qualifier at `at` is on what a pointer points to. */
static bool qualifies_pointee(token *at) {
    for (at++; at->kind == TOKEN_WORD || token_in(at, ":: < ("); at = token_skip(at))
        if (token_is(at, "(") && !token_is(at - 1, "decltype"))
            return token_is(at + 1, "*");
    return token_is(at, "*");
}

/* Metal lets `thread` stand beside another address space, which wins. */
static bool is_overridden(const token *at) {
    while (at[-1].kind == TOKEN_WORD)
        at--;
    while (at->kind == TOKEN_WORD && !token_in(at, SHARED_SPACES))
        at++;
    return at->kind == TOKEN_WORD;
}

static void respell_address_space(job *work, token *at) {
    if (qualifies_method(at))
        respell_method_qualifier(work, at);
    else if (token_is(at, "device"))
        at->replacement = "__attribute__((opencl_global_device))";
    else if (token_is(at, "constant"))
        at->replacement = "const __global";
    else if (token_is(at, "threadgroup"))
        at->replacement = "__local";
    else
        at->replacement = qualifies_pointee(at) && !is_overridden(at) ? "__generic" : "";
}

static void respell_scalar(token *at, const char *spelling) {
    at->replacement = spelling;
    if (token_is(at - 1, "::") && token_is(at - 2, "metal"))
        tokens_hide(at - 2, at - 1);
}

/* clang can default only the thread forms of special members. Its constructors serve every space,
 * and an assignment gets a body. */
static void respell_defaulted(job *work, const declaration *member) {
    if (!member->is_member || !member->parameters || !token_is(member->last - 1, "default"))
        return;
    const token *space = member->parameters;
    while (space < member->last && !token_in(space, SHARED_SPACES))
        space++;
    if (space == member->last)
        return;
    const token *from = member->parameters->partner - 1;
    if (!token_is(member->name, "operator") || from->kind != TOKEN_WORD) {
        tokens_hide(member->first, member->last);
        return;
    }
    tokens_hide(member->last - 2, member->last - 1);
    member->last->replacement =
        JOB_FORMAT(work, "{ __foil_copy(this, &%s, sizeof *this); return %s(*this); }",
                   tokens_spell(work, from, from),
                   token_is(member->parameters->partner + 1, "device") ? "__foil_in_device" : "");
}

void rewrite_words(rewritten *source) {
    job *work = source->tokens.work;
    for (size_t i = 0; i < source->declarations.count; i++)
        respell_defaulted(work, &source->declarations.items[i]);
    for (token *at = source->tokens.first; at < source->tokens.end; at++) {
        if (at->kind != TOKEN_WORD)
            continue;
        if (token_is(at, "coherent") && token_is(at + 1, "("))
            tokens_hide(at, at[1].partner);
        else if (token_is(at, "coherent") && token_in(at + 1, "device const volatile"))
            at->hidden = true;
        else if (token_in(at, ADDRESS_SPACES))
            respell_address_space(work, at);
        else if (token_is(at, "half"))
            respell_scalar(at, "half");
        else if (token_is(at, "bfloat") && (source->version >= 310 || at->system))
            respell_scalar(at, "__bf16");
        else if (token_in(at, RESERVED_IN_OPENCL))
            at->replacement = JOB_FORMAT(work, "__foil_word_%s", token_text(work, at));
    }
}
