//! Two C files that call each other through random signatures, and count the values that arrive wrong.

use fastrand::Rng;

const SCALARS: [&str; 11] = [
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
];

/// A C type, and the path and type of each scalar in it.
struct Shape {
    name: String,
    leaves: Vec<(String, &'static str)>,
}

fn shape(random: &mut Rng, is_variadic: bool, header: &mut String) -> Shape {
    if random.u8(..3) > 0 {
        let choices = if is_variadic { &["int", "long", "double"][..] } else { &SCALARS };
        let scalar = choices[random.usize(..choices.len())];
        return Shape { name: scalar.into(), leaves: vec![(String::new(), scalar)] };
    }
    let (name, count) =
        (format!("struct s{}", header.len()), if random.u8(..8) == 0 { 20 } else { random.usize(1..5) });
    let fields = SCALARS.iter().filter(|&&scalar| scalar != "__int128").collect::<Vec<_>>();
    let leaves: Vec<_> = (0..count).map(|at| (format!(".f{at}"), *fields[random.usize(..fields.len())])).collect();
    let fields: String = leaves.iter().map(|(path, ty)| format!("{ty} {}; ", &path[1..])).collect();
    *header += &format!("{name} {{ {fields}}};\n");
    Shape { name, leaves }
}

/// The statements that fill a variable, and those that check it.
fn fill_and_check(random: &mut Rng, shape: &Shape, variable: &str) -> (String, String) {
    let (mut fill, mut check) = (format!("{} {variable}; ", shape.name), String::new());
    for (path, ty) in &shape.leaves {
        let value =
            format!("({ty})((__int128){}L * {})", random.i64(..) >> 1, if *ty == "__int128" { 1234567 } else { 1 });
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
