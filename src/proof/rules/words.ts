// What tests look like in the usual languages. Each pattern is tried on the result of `codeOf`.

const ASSERTING_WORD =
  '_?(?:debug_|prop_)?[aA]ssert\\w*|XCTAssert\\w*|(?:ASSERT|EXPECT)_\\w+|expect(?:TypeOf|Type|Error)?|[sS]hould\\w*|refute\\w*|must_\\w+|raises|verify|(?:deep|strict)\\w*Equal';

export const ASSERTS = new RegExp(
  `(?:^| )(?:${ASSERTING_WORD})(?: |$)|\\b(?:t|require) \\. (?:Error|Fatal|Fail|Equal|No|True|False|Nil|Len|Contains|is|not|ok|true|false|throws)\\w* \\(|\\. (?:equal|notEqual|same|strictSame) \\(`,
);
/** A word of an assertion itself, as against the code that it tries. */
export const MATCHER = new RegExp(
  `^(?:${ASSERTING_WORD}|to[A-Z_]\\w*|to|be\\w*|is\\w*|eql?|\\w*[eE]quals?\\w*|match\\w*|[cC]ontains?|includes?|throws?|rejects|ok|not|Be|Len|if)$`,
);
export const FAILS = /^(t \. (Error|Fatal|Fail)|throw|raise|panic)/;
export const EXPECTED = /\b(expect(ed)?|want(ed|s)?|exp)(\b|[A-Z_])|(_e|[a-z]E)xpected/;
export const IMPORTS =
  /^(import (?!""|\. |\( "")|from [\w. ]+ import |(pub )?use |using [\w. =]+;|package |extern crate |(const|let|var) [^=]+= require \( "" \)( \. \w+)*( ;)?$|require ""$|"" ;?$)|^import \(/;

/** A test or a group of tests that is named by a string. */
export const TITLED =
  /^(await )?((RSpec|Deno|t) \. )?[xf]?(it|test|describe|context|suite|specify|scenario|Run)( \. \w+)*( \(.*\))?( \()? (""|[A-Z])/;
/** Captures the name of a function, class or module. */
export const DECLARES = /^(?:[\w()]+ )*?(?:def|fn|func|function|fun|void|Task|class|mod) (\w+)/;
export const TEST_NAME = /^(test|Test|Example|Fuzz|Benchmark)/;
export const TEST_MARK =
  /^# \[ (cfg \( (all \( )?test\b|(\w+ :: )*(test|rstest|test_case|quickcheck|wasm_bindgen_test)\b)|^@ \w*Test\b|^\[ (Fact|Theory|Test|TestCase|TestMethod)\b/;

export const CONDITION = /^(if|unless|else|elif|try|begin|while|setTimeout)\b|^with .*\bsuppress\b/;
export const SKIPS =
  /\b(it|test|describe|context|suite|this|t|ctx|pytest|mark|unittest)( \. \w+)* \. (skip\w*|todo|fails|failing|fixme|runIf|xfail|importorskip|expectedFailure)\b|[{,] (skip|todo) : (?!false)|^x(it|describe|test|context)\b|\. (Skip(Now|f)?|skipTest) \(|\bSkipTest\b|^(@ )?(skip\w*|pending)( \(| ""|$)|^# \[ (ignore|should_panic|cfg(_attr)? \( (?!test \)))|^# ! \[ cfg\b|^@ (Disabled|Ignore|Enabled)|^\[ Ignore\b|\bSkip = ""|\bassume(True|False|That) \(|^\/\/(go:| ?\+)build|\bdoctest: \+SKIP|^__test__ =/;
export const SKIPS_SOMETIMES =
  /\b(if|unless|cfg|cfg_attr)\b|[a-z](If|if|Unless|OnOs)\b|\?|skip : (?!true|"")|assume|importorskip|should_panic|build/;
export const EXITS = /\b(process|sys|os) \. _?[eE]xit \( (?!m \. Run|code\b)|^exit( 0| ;|$)/;
export const LEAVES = /^(if .* )?(return|continue|break|next)\b(?! [.(=] ?\))/;
export const MOCKS = /^(vi|jest) \. (mock|doMock) \(/;
/** These switch off the tests of other files too. */
export const RUNS_ALONE =
  /\b(describe|context|suite|it|test)( \. \w+)? \. only\b|^f(it|describe) \( ""|^(it|test|describe) \(.*[{,] only : true/;
