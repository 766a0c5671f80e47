//! The numbers that an editor puts in front of the items of a list.

/// More than any list needs. It keeps a long pattern from being copied to every item.
pub(super) const LONGEST_NUMBER: usize = 40;

#[derive(Clone, Copy)]
pub(super) enum Numerals {
    Decimal,
    Letters { is_upper: bool },
    Roman { is_upper: bool },
    Chinese,
}

impl Numerals {
    pub(super) fn write(self, number: u32) -> String {
        let (text, is_upper) = match (self, number) {
            (Self::Letters { is_upper }, 1..=260) => {
                let letter = char::from(b'a' + ((number - 1) % 26) as u8);
                (letter.to_string().repeat(number.div_ceil(26) as usize), is_upper)
            }
            (Self::Roman { is_upper }, 1..4000) => (roman(number), is_upper),
            (Self::Chinese, 1..100) => (chinese(number as usize), false),
            _ => (number.to_string(), false),
        };
        if is_upper { text.to_uppercase() } else { text }
    }
}

fn roman(mut number: u32) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut text = String::new();
    for (value, letters) in values.into_iter().zip("m cm d cd c xc l xl x ix v iv i".split(' ')) {
        text += &letters.repeat((number / value) as usize);
        number %= value;
    }
    text
}

fn chinese(number: usize) -> String {
    const DIGITS: [&str; 10] = ["", "一", "二", "三", "四", "五", "六", "七", "八", "九"];
    match number / 10 {
        0 => DIGITS[number].to_owned(),
        1 => format!("十{}", DIGITS[number % 10]),
        tens => format!("{}十{}", DIGITS[tens], DIGITS[number % 10]),
    }
}
