import subprocess

import pytest

from plan_to_pr.harness.mutants import mutants_of, syntax_errors

# Each source, and every text that it is turned into.
SHELL = {
    "exit 2": ["exit 0"],
    'f() { return "$rc"; }': ["f() { return 0; }"],
    "x || FAILED=1": ["x || FAILED=0"],
    "x || n=$((n + 1))": ["x || n=$n"],
    "x || ok=false": ["x || ok=true"],
    'x || errors+=("é")': ["x || errors+=()"],
    "x || die é": ["x || :"],
    '[ "é" != "$a" ]': ['[ "é" = "$a" ]'],
    "[ $n -gt 0 ]": ["[ $n -le 0 ]"],
    "(( n > 1 ))": ["(( n <= 1 ))"],
    'test -z "$a"': ['test -n "$a"'],
    "[ -f a ]": ["[ ! -f a ]"],
    "[[ ! -f x && $a =~ b ]]": ["[[ -f x && $a =~ b ]]", "[[ ! -f x && ! $a =~ b ]]"],
    "if ! grep -q a b; then :; fi": ["if grep -q a b; then :; fi"],
    "if a | grep -q b; then :; fi": ["if a | { ! grep -q b; }; then :; fi"],
    "a && b | grep -q c && d": ["a && b | { ! grep -q c; } && d"],
    'grep -q a <<< "$b" && c': ['! grep -q a <<< "$b" && c'],
    """echo '{"decision": "block"}'""": [":"],
    "a && b; DEBUG=1; x=$(grep a b); exit 0": [],
    "echo 'exit 1' \"[ -z a ]\" # exit 2\ncat <<E\nexit 1\nE\n": [],
}
PYTHON = {
    "sys.exit(2)": ["sys.exit(0)"],
    "raise SystemExit(main())": ["raise SystemExit((main()) and 0)"],
    "def f(): return True": ["def f(): return False"],
    "def f(): return fail('é')": ["def f(): return None"],
    "def f(): yield 1": ["def f(): yield from ()"],
    "if a: failed = True": ["if a: failed = False"],
    "require_own_branch(a)": ["pass"],
    "problems.append(a)": ["pass"],
    "'é' not in b": ["'é' in b"],
    "a is None": ["a is not None"],
    "a <= b": ["a > b"],
    "if re.search(a, b): c": ["if (not re.search(a, b)): c"],
    "if not p.exists(): c": ["if p.exists(): c"],
    "if __name__ == '__main__': f'sys.exit(1) {a == b}'  # a == b": [],
}
JAVASCRIPT = {
    "process.exit(2)": ["process.exit(0)"],
    "process.exitCode = 1": ["process.exitCode = 0"],
    "a === '😀' && b": ["a !== '😀' && b"],
    "if (/a/.test(b)) c()": ["if ((!/a/.test(b))) c()"],
    "if (!a) b()": ["if (a) b()"],
    "if (a) failed = true": ["if (a) failed = false"],
    "'process.exit(1)' // a === b": [],
}


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        (language, source, expected)
        for language, table in {"bash": SHELL, "python": PYTHON, "javascript": JAVASCRIPT}.items()
        for source, expected in table.items()
    ],
)
def test_each_change_is_small_and_parses(language, source, expected):
    assert [mutant.text for mutant in mutants_of("a", source, language)] == expected
    assert not any(syntax_errors(text, language) for text in expected)


def test_bash_itself_accepts_the_shell_mutants():
    script = "\n".join(text for texts in SHELL.values() for text in texts)
    subprocess.run(["bash", "-n"], input=script.encode(), check=True)


def test_a_bom_crlf_and_stray_bytes_are_kept():
    source = "\ufeff# \udce9\r\nexit 2\r\n"
    assert [m.text for m in mutants_of("a", source, "bash")] == [source.replace("2", "0")]
