"""Runs many expressions in one program for each language. Each gives a line: its value, or ! if it failed."""

import subprocess
import tempfile
from pathlib import Path

PROGRAMS = {
    "javascript": ("main.js", "node main.js", "t(() => %s);", """
function t(f) { try { const x = f(); console.log(Object.is(x, -0) ? "-0" : String(x)); } catch { console.log("!"); } }
@"""),
    "python": ("main.py", "python3 main.py", "t(lambda: %s)", """
import math
def t(f):
    try: print(f())
    except (ArithmeticError, ValueError): print("!")
@"""),
    "java": ("Main.java", "javac -nowarn Main.java && java Main", "t(() -> %s);", """
public class Main {
  static void t(java.util.function.Supplier<Object> f) {
    try { System.out.println(f.get()); } catch (RuntimeException e) { System.out.println("!"); }
  }
  public static void main(String[] args) { @ }
}"""),
    "go": ("main.go", "go run -gcflags='-N -l' main.go", "t(func() any { return %s })", """
package main
import ("fmt"; "regexp")
var _ = regexp.MustCompile
func V[T any](x T) T { return x }
func t(f func() any) { defer func() { if recover() != nil { fmt.Println("!") } }(); fmt.Println(f()) }
func main() { @ }"""),
    "c": ("main.c", "gcc -w -Wl,-z,execstack -fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error main.c && ./a.out", "T(%s);", r"""
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
sigjmp_buf back;
void trapped(int signal) { siglongjmp(back, 1); }
void t(void (*f)(void)) { if (sigsetjmp(back, 1)) puts("!"); else f(); }
#define V(x) ({ volatile __auto_type v = (x); v; })
#define T(x) { void f(void) { __auto_type r = (x); printf(_Generic(r, float: "%.17Lg\n", double: "%.17Lg\n", default: "%.0Lf\n"), (long double) r); } t(f); }
int main(void) { signal(SIGILL, trapped); signal(SIGTRAP, trapped); signal(SIGFPE, trapped); @ }"""),
    "rust": ("main.rs", "rustc main.rs && ./main", 't(|| format!("{:?}", %s));', """
#![allow(warnings, arithmetic_overflow, unconditional_panic)]
fn t(f: fn() -> String) { println!("{}", std::panic::catch_unwind(f).unwrap_or("!".into())); }
fn main() { std::panic::set_hook(Box::new(|_| {})); @ }"""),
}


def run(language, expressions):
    name, command, line, program = PROGRAMS[language]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(program.replace("@", "\n".join(line % each for each in expressions)))
        values = subprocess.run(command, shell=True, cwd=folder, check=True, text=True, stdout=subprocess.PIPE).stdout.splitlines()
    assert len(values) == len(expressions)
    return values
