//! Trees of images keyed by state.

use crate::story::common::names::folded;
use crate::story::vnast::Picture;
use crate::story::vnmodel::Image;

pub(super) struct Leaf {
    pub(super) states: Vec<String>,
    pub(super) image: Image,
    pub(super) picture: Picture,
}

/// The images in source order. The first is the default.
#[derive(Default)]
pub(super) struct StateTree(pub(super) Vec<Leaf>);

impl StateTree {
    fn first_under(&self, path: &[&str]) -> Option<usize> {
        self.0
            .iter()
            .position(|leaf| leaf.states.len() >= path.len() && leaf.states.iter().zip(path).all(|(a, b)| a == b))
    }

    /// The leaf that `request` leads to from `current`, and the state that stopped it, if one fitted nowhere.
    pub(super) fn apply<'r>(&self, current: usize, request: &'r [String]) -> (usize, Option<&'r str>) {
        let mut path: Vec<&str> =
            self.0.get(current).into_iter().flat_map(|leaf| &leaf.states).map(String::as_str).collect();
        let mut fixed = 0;
        let mut misfit = None;
        for state in request {
            let with_state = |length: usize| [&path[..length], &[state.as_str()]].concat();
            let Some(mut new) = (fixed..=path.len()).rev().map(with_state).find(|new| self.first_under(new).is_some())
            else {
                misfit = Some(state.as_str());
                break;
            };
            fixed = new.len();
            for &deeper in path.iter().skip(fixed) {
                new.push(deeper);
                if self.first_under(&new).is_none() {
                    new.pop();
                    break;
                }
            }
            path = new;
        }
        (self.first_under(&path).unwrap_or(current), misfit)
    }

    /// A state as it was declared, if it is one in any letter case.
    pub(super) fn spelling(&self, state: &str) -> Option<&str> {
        let wanted = folded(state);
        self.all_states()
            .find(|&known| known == state)
            .or_else(|| self.all_states().find(|known| folded(known) == wanted))
    }

    /// The states as they were declared. Spaces part those that no state with spaces fits.
    pub(super) fn respelled(&self, states: &[String]) -> Vec<String> {
        let mut respelled = Vec::new();
        for state in states {
            let words = || state.split(' ').map(|word| self.spelling(word)).collect::<Option<Vec<_>>>();
            let known = self.spelling(state).map(|known| vec![known]).or_else(words);
            respelled.extend(known.unwrap_or(vec![state]).into_iter().map(str::to_owned));
        }
        respelled
    }

    /// The image whose states are the longest prefix of `states`.
    pub(super) fn longest_prefix(&self, states: &[String]) -> Option<&Leaf> {
        self.0.iter().filter(|leaf| states.starts_with(&leaf.states)).max_by_key(|leaf| leaf.states.len())
    }

    pub(super) fn all_states(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|leaf| &leaf.states).map(String::as_str)
    }
}
