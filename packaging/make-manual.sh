#!/bin/sh
# Usage: make-manual.sh FOIL TEMPLATE
# Prints the man page: the template, with each subcommand's --help in place of @COMMANDS@.
set -eu
foil=$1 template=$2

to_roff() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/`\([^`]*\)`/\\fB\1\\fR/g' | awk '
        function end_section() { if (verbatim) print ".fi\n.RE"; verbatim = 0 }
        /^Usage: / { print ".B " substr($0, 8); next }
        /^$/ { end_section(); print ".PP"; next }
        /^Examples?:$/ { print "Examples:\n.RS\n.nf"; verbatim = 1; next }
        verbatim { print "\\&" substr($0, 3); next }
        /^  [^ ]/ && match(substr($0, 3), /  +/) {
            print ".TP\n.B " substr($0, 3, RSTART - 1) "\n\\&" substr($0, 2 + RSTART + RLENGTH)
            next
        }
        { sub(/^ +/, ""); print "\\&" $0 }
        END { end_section() }'
}

version=$("$foil" --version)
sed -e "s/@VERSION@/$version/" -e '/^@COMMANDS@$/,$d' "$template"
for command in $("$foil" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p'); do
    echo ".SS $command"
    "$foil" "$command" --help | to_roff
done
sed '1,/^@COMMANDS@$/d' "$template"
