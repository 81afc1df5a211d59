/* Between clang's preprocessor and its parser. The whole source is preprocessed first, and the
 * client hands the tokens back with its changes. They keep their locations, so nothing is printed
 * or lexed twice. Inserted text looks to clang like a macro that expands at a token. */
#include "emulator/compiler/clang/unit.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/PreprocessorOutputOptions.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <cmath>
#include <llvm/ADT/APFloat.h>

using namespace clang;

namespace {

void add(clang_unit &unit, const Token &token, token_kind kind, StringRef text, bool spaced) {
    unit.preprocessed.push_back(token);
    unit.tokens.push_back({text.data(), static_cast<int>(text.size()), kind,
                           token.getLocation().getRawEncoding(), spaced});
}

/* Takes the pragmas that the preprocessor does not act on itself, and makes each one token. */
class pragma_reader final : public PragmaHandler {
  public:
    pragma_reader(clang_unit &owner, StringRef space) : unit(owner), prefix(space) {
    }

    void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer introducer,
                      Token &token) override {
        std::string text = prefix.str();
        for (; token.isNot(tok::eod); preprocessor.LexUnexpandedToken(token))
            text += " " + preprocessor.getSpelling(token);
        token.setLocation(introducer.Loc);
        add(unit, token, TOKEN_PRAGMA, unit.strings.save(text), true);
    }

  private:
    clang_unit &unit;
    StringRef prefix;
};

void add_token(clang_unit &unit, const Token &token) {
    const bool spaced = token.hasLeadingSpace() || token.isAtStartOfLine();
    if (token.isOneOf(tok::greatergreater, tok::greatergreaterequal)) {
        /* The parser splits these itself, so it gets nothing for the second half. */
        Token nothing = token;
        nothing.setKind(tok::eod);
        add(unit, token, TOKEN_SYMBOL, ">", spaced);
        add(unit, nothing, TOKEN_SYMBOL, token.is(tok::greatergreater) ? ">" : ">=", false);
    } else if (const char *symbol = tok::getPunctuatorSpelling(token.getKind())) {
        add(unit, token, TOKEN_SYMBOL, symbol, spaced);
    } else if (const IdentifierInfo *word = token.getIdentifierInfo()) {
        add(unit, token, TOKEN_WORD, word->getName(), spaced);
    } else {
        SmallString<64> buffer;
        const StringRef text = unit.strings.save(unit.preprocessor->getSpelling(token, buffer));
        const token_kind literal = token.is(tok::numeric_constant) ? TOKEN_NUMBER : TOKEN_STRING;
        add(unit, token, token.isLiteral() ? literal : TOKEN_SYMBOL, text, spaced);
    }
}

const std::vector<Token> &lex(clang_unit &unit, StringRef text) {
    const auto [entry, is_new] = unit.lexed_texts.try_emplace(text);
    if (!is_new)
        return entry->second;
    Preprocessor &preprocessor = *unit.preprocessor;
    Token token;
    token.startToken();
    preprocessor.CreateString(text, token);
    const char *start = preprocessor.getSourceManager().getCharacterData(token.getLocation());
    Lexer lexer(token.getLocation(), preprocessor.getLangOpts(), start, start, start + text.size());
    for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
        if (token.is(tok::raw_identifier))
            preprocessor.LookUpIdentifierInfo(token);
        entry->second.push_back(token);
    }
    return entry->second;
}

/* The parser tells tokens apart by their locations, so each insertion needs its own. */
void expand(clang_unit &unit, StringRef text, SourceLocation at, std::vector<Token> &out) {
    const std::vector<Token> &tokens = lex(unit, text);
    if (tokens.empty())
        return;
    const SourceLocation spelling = tokens.front().getLocation();
    const SourceLocation start =
        unit.preprocessor->getSourceManager().createExpansionLoc(spelling, at, at, text.size());
    for (Token token : tokens) {
        const auto offset = token.getLocation().getRawEncoding() - spelling.getRawEncoding();
        token.setLocation(start.getLocWithOffset(offset));
        out.push_back(token);
    }
}

} // namespace

bool clang_preprocess(clang_unit *unit, size_t max_tokens, size_t max_bytes,
                      const clang_token **tokens, size_t *count) {
    *count = 0;
    if (unit->diagnostics->hasErrorOccurred())
        return false;
    Preprocessor &preprocessor = *unit->preprocessor;
    pragma_reader readers[] = {{*unit, ""}, {*unit, "clang"}, {*unit, "GCC"}, {*unit, "STDC"}};
    const char *const spaces[] = {"", "clang", "GCC", "STDC"};
    for (size_t i = 0; i < std::size(spaces); i++)
        preprocessor.AddPragmaHandler(spaces[i], &readers[i]);
    /* This keeps the lexer alive at the end of the file, for the tokens that come back. */
    preprocessor.enableIncrementalProcessing();
    preprocessor.EnterMainSourceFile();
    Token token;
    size_t bytes = 0;
    do {
        preprocessor.Lex(token);
        if (token.isAnnotation() || token.is(tok::eof))
            continue;
        add_token(*unit, token);
        bytes += token.getLength();
    } while (token.isNot(tok::eof) && unit->tokens.size() <= max_tokens && bytes <= max_bytes);
    for (size_t i = 0; i < std::size(spaces); i++)
        preprocessor.RemovePragmaHandler(spaces[i], &readers[i]);
    *tokens = unit->tokens.data();
    *count = unit->tokens.size();
    unit->preprocessed.push_back(token);
    unit->fed.reserve(*count + (*count / 4));
    return !unit->diagnostics->hasErrorOccurred();
}

const char *clang_print_preprocessed(clang_unit *unit) {
    if (unit->diagnostics->hasErrorOccurred())
        return nullptr;
    PreprocessorOutputOptions options;
    options.ShowCPP = options.ShowIncludeDirectives = true;
    std::string text;
    llvm::raw_string_ostream out(text);
    DoPrintPreprocessedInput(*unit->preprocessor, &out, options);
    return unit->diagnostics->hasErrorOccurred() ? nullptr : unit->strings.save(text).data();
}

void clang_feed_token(clang_unit *unit, size_t index) {
    if (unit->preprocessed[index].isNot(tok::eod))
        unit->fed.push_back(unit->preprocessed[index]);
}

void clang_feed_text(clang_unit *unit, size_t index, const char *text, bool replaces_token) {
    const SourceLocation at = unit->preprocessed[index].getLocation();
    if (replaces_token && lex(*unit, text).size() == 1) {
        unit->fed.push_back(lex(*unit, text).front());
        unit->fed.back().setLocation(at);
    } else {
        expand(*unit, text, at, unit->fed);
    }
}

/* The parser's handlers turn the pragma into a token that only they can make. */
void clang_feed_pragma(clang_unit *unit, size_t index, const char *text) {
    foil::make_parser(*unit);
    std::vector<Token> pragma;
    const std::string spelling = "_Pragma(\"" + Lexer::Stringify(text) + "\");";
    expand(*unit, spelling, unit->preprocessed[index].getLocation(), pragma);
    auto stream = std::make_unique<Token[]>(pragma.size());
    std::copy(pragma.begin(), pragma.end(), stream.get());
    unit->preprocessor->EnterTokenStream(std::move(stream), pragma.size(), false, false);
    Token token;
    for (unit->preprocessor->Lex(token); token.isAnnotation(); unit->preprocessor->Lex(token))
        unit->fed.push_back(token);
}

void clang_mark_thread(clang_unit *unit, size_t index) {
    unit->beside_thread.insert(
        foil::spelling_place(*unit, unit->preprocessed[index].getLocation()));
}

float clang_round_literal(const char *text, bool to_bfloat) {
    using llvm::APFloat;
    std::string digits = text;
    llvm::erase(digits, '\'');
    APFloat value(to_bfloat ? APFloat::BFloat() : APFloat::IEEEhalf());
    if (llvm::errorToBool(
            value.convertFromString(digits, APFloat::rmNearestTiesToEven).takeError()))
        return NAN;
    return value.convertToFloat();
}
