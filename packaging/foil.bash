# Completion for foil, in bash or in zsh after bashcompinit. It reads foil's own --help.
# shellcheck disable=SC2207

_foil() {
    local foil=${COMP_WORDS[0]} command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]} words=
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --backend) words='emulator metal' ;;
    --math) words='fast relaxed safe' ;;
    --checks)
        words='default all none out-of-bounds misaligned barrier-divergence timeout race
            uninitialized inactive-lane overflow unsynchronized api-misuse assert undefined
            fast-math nan sampled assert-calls'
        ;;
    *)
        if ((COMP_CWORD == 1)); then
            words="--help --version $("$foil" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')"
        elif [[ $word == -* ]]; then
            words="--help $("$foil" "$command" --help 2>/dev/null |
                sed -n 's/^  \(-[-a-zA-Z]*\).*/\1/p')"
        elif [[ $command == run && $COMP_CWORD == 3 && -f ${COMP_WORDS[2]} ]]; then
            words=$("$foil" check "${COMP_WORDS[2]}" 2>/dev/null | grep -x '[A-Za-z0-9_]*')
        fi
        ;;
    esac
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}

complete -o default -F _foil foil
