# Completion of jostle for fish.
function __jostle_in
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"; and not contains -- -- $words
end

function __jostle_test_command
    set -l words (commandline -opc)
    set -l first (math (contains -i -- -- $words) + 1)
    complete -C (string join -- ' ' (string escape -- $words[$first..-1]) (commandline -ct))
end

complete -c jostle -n 'contains -- -- (commandline -opc)' -fa '(__jostle_test_command)'
complete -c jostle -n '__jostle_in ""' -l help
complete -c jostle -n '__jostle_in ""' -l version
@COMMANDS@
@FLAGS@
