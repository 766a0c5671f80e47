//! Two C files that call each other through random signatures, and count the values that arrive wrong.

use fastrand::Rng;

const SCALARS: [&str; 20] = [
    "_Bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "long",
    "__int128",
    "float",
    "double",
    "float",
    "long double",
    "_Float16",
    "__float128",
    "Floats",
    "Doubles",
    "Bytes",
    "Shorts",
    "Pair",
    "_Complex long double",
];

/// Each vector type, its lanes, and how many.
const VECTORS: [(&str, &str, usize); 5] = [
    ("Floats", "float", 4),
    ("Doubles", "double", 2),
    ("Bytes", "signed char", 16),
    ("Shorts", "short", 4),
    ("Pair", "int", 2),
];

/// The path and type of each scalar in one of [`SCALARS`], which is at `path`.
fn leaves(path: &str, ty: &'static str) -> Vec<(String, &'static str)> {
    match VECTORS.iter().find(|vector| vector.0 == ty) {
        Some(&(_, lane, count)) => (0..count).map(|index| (format!("{path}[{index}]"), lane)).collect(),
        None => vec![(path.to_owned(), ty)],
    }
}

/// GCC 12 and clang disagree on how to pass some structs that hold these.
const DISPUTED: [&str; 3] = ["__int128", "__float128", "_Float16"];

/// A C type, and the path and type of each scalar in it.
struct Shape {
    name: String,
    leaves: Vec<(String, &'static str)>,
}

fn shape(random: &mut Rng, is_variadic: bool, header: &mut String) -> Shape {
    if random.u8(..3) > 0 {
        let choices =
            if is_variadic { &["int", "long", "double", "long double", "Floats", "Bytes"][..] } else { &SCALARS };
        let scalar = choices[random.usize(..choices.len())];
        return Shape { name: scalar.into(), leaves: leaves("", scalar) };
    }
    let (name, count) =
        (format!("struct s{}", header.len()), if random.u8(..8) == 0 { 20 } else { random.usize(1..5) });
    let fields = SCALARS.iter().filter(|&&scalar| !DISPUTED.contains(&scalar)).collect::<Vec<_>>();
    let members: Vec<_> = (0..count).map(|at| (format!(".f{at}"), *fields[random.usize(..fields.len())])).collect();
    let fields: String = members.iter().map(|(path, ty)| format!("{ty} {}; ", &path[1..])).collect();
    *header += &format!("{name} {{ {fields}}};\n");
    Shape { name, leaves: members.iter().flat_map(|(path, ty)| leaves(path, ty)).collect() }
}

/// The statements that fill a variable, and those that check it.
fn fill_and_check(random: &mut Rng, shape: &Shape, variable: &str) -> (String, String) {
    let (mut fill, mut check) = (format!("{} {variable}; ", shape.name), String::new());
    for (path, ty) in &shape.leaves {
        let number = random.i64(..) >> if *ty == "_Float16" { 54 } else { 1 };
        let factor = match *ty {
            "__int128" | "__float128" => "1234567",
            "_Complex long double" => "(1.0L + 2.0iL)",
            _ => "1",
        };
        let value = format!("({ty})((__int128){number}L * {factor})");
        fill += &format!("{variable}{path} = {value}; ");
        check += &format!("wrong += {variable}{path} != {value}; ");
    }
    (fill, check)
}

/// The first file has `main`, which prints the number of wrong values and of calls.
pub(crate) fn random_sides(seed: u64, count: usize) -> [String; 2] {
    let mut random = Rng::with_seed(seed);
    let mut header =
        "#include <stdarg.h>\n#include <stdio.h>\nextern int wrong, calls;\nvoid run0(void), run1(void);\n".to_owned();
    for (name, lane, count) in VECTORS {
        header += &format!("typedef {lane} {name} __attribute__((vector_size({count} * sizeof({lane}))));\n");
    }
    let (mut bodies, mut runs) = ([String::new(), String::new()], [String::new(), String::new()]);
    for number in 0..count {
        let total = random.usize(1..18);
        let fixed = if random.u8(..4) == 0 { random.usize(1..=total) } else { total };
        let (mut parameters, mut fills, mut checks) = (Vec::new(), String::new(), String::new());
        for at in 0..total {
            let shape = shape(&mut random, fixed < total && at + 1 >= fixed, &mut header);
            let (fill, check) = fill_and_check(&mut random, &shape, &format!("a{at}"));
            if at < fixed {
                parameters.push(format!("{} a{at}", shape.name));
            } else {
                checks +=
                    &if at == fixed { format!("va_list list; va_start(list, a{}); ", at - 1) } else { String::new() };
                checks += &format!("{0} a{at} = va_arg(list, {0}); ", shape.name);
            }
            (fills, checks) = (fills + &fill, checks + &check);
        }
        parameters.extend((fixed < total).then(|| "...".to_owned()));
        let result = shape(&mut random, false, &mut header);
        let (fill_result, check_result) = fill_and_check(&mut random, &result, "r");
        let arguments = Vec::from_iter((0..total).map(|at| format!("a{at}"))).join(", ");
        for side in 0..2 {
            let prototype = format!("{} f{number}_{side}({})", result.name, parameters.join(", "));
            header += &format!("{prototype};\n");
            bodies[side] += &format!("{prototype} {{ calls++; {checks}{fill_result}return r; }}\n");
            runs[1 - side] +=
                &format!("{{ {fills}{} r = f{number}_{side}({arguments}); {check_result}}}\n", result.name);
        }
    }
    let main = "int wrong, calls;\nint main(void) { run0(); run1(); printf(\"%d %d\\n\", wrong, calls); }\n";
    [0, 1]
        .map(|side| format!("{header}{}void run{side}(void) {{\n{}}}\n{}", bodies[side], runs[side], [main, ""][side]))
}
