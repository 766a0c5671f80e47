#![no_main]

irloom_fuzz::target!(dialect);
