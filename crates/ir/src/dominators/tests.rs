//! The fast answers against the definitions, on random graphs.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Dominators, PostDominators};
use crate::{Block, Body, Cfg, Handle, InstData, Op, Position, Type, Value};

fn cfg_of(graph: &[Vec<usize>]) -> Cfg {
    let mut body = Body::default();
    let blocks: Vec<Block> = graph.iter().map(|_| body.append_block(None)).collect();
    for (&block, targets) in blocks.iter().zip(graph) {
        let targets: Vec<Value> = targets.iter().map(|&target| blocks[target].into()).collect();
        body.insert(Position::End(block), InstData::new(Op::IndirectBr, Type::VOID), &targets);
    }
    Cfg::new(&body)
}

fn cfgs() -> impl Strategy<Value = Cfg> {
    (1..14usize).prop_flat_map(|len| vec(vec(0..len, 0..4), len)).prop_map(|graph| cfg_of(&graph))
}

/// What can be reached from `start`, without the block `closed` or one copy of the edge `cut`.
fn reached(cfg: &Cfg, start: Block, closed: Option<Block>, mut cut: Option<(Block, Block)>) -> Vec<Block> {
    let (mut seen, mut stack) = (Vec::new(), vec![start]);
    while let Some(block) = stack.pop() {
        if Some(block) != closed && !seen.contains(&block) {
            seen.push(block);
            stack.extend(cfg.successors(block).iter().filter(|&&to| cut.take_if(|cut| *cut == (block, to)).is_none()));
        }
    }
    seen
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn dominance_is_being_on_every_path(cfg in cfgs()) {
        let (tree, entry) = (Dominators::new(&cfg), cfg.blocks()[0]);
        let reachable = reached(&cfg, entry, None, None);
        assert_eq!((tree.preorder().len(), cfg.reverse_postorder().len()), (reachable.len(), reachable.len()));
        for &above in cfg.blocks() {
            assert_eq!(cfg.is_reachable(above), reachable.contains(&above));
            let around = reached(&cfg, entry, Some(above), None);
            for &below in cfg.blocks() {
                assert_eq!(tree.dominates(above, below), !around.contains(&below));
                assert_eq!(tree.children(above).contains(&below), tree.idom(below) == Some(above));
                let shared = reachable.iter().filter(|&&by| tree.dominates(by, above) && tree.dominates(by, below));
                let deepest = shared.copied().max_by_key(|&by| tree.depth(by));
                let both_reachable = cfg.is_reachable(above) && cfg.is_reachable(below);
                assert_eq!(tree.nearest_common(above, below), deepest.filter(|_| both_reachable));
                for &to in cfg.successors(above) {
                    let around = reached(&cfg, entry, None, Some((above, to)));
                    assert_eq!(tree.dominates_edge((above, to), below), !around.contains(&below));
                }
            }
        }
    }

    #[test]
    fn the_frontier_is_a_fixed_point(cfg in cfgs(), chosen: u16) {
        let tree = Dominators::new(&cfg);
        let definitions = tree.preorder().iter().copied().filter(|block| chosen >> block.index() & 1 == 1);
        let is_join = |by: Block, join: Block| {
            cfg.predecessors(join).iter().any(|&from| cfg.is_reachable(from) && tree.dominates(by, from))
                && (by == join || !tree.dominates(by, join))
        };
        let mut expected = Vec::new();
        for _ in cfg.blocks() {
            let defining = definitions.clone().chain(expected.iter().copied());
            let joins = tree.preorder().iter().copied().filter(|&join| defining.clone().any(|by| is_join(by, join)));
            expected = joins.collect();
        }
        assert_eq!(tree.iterated_frontier(&cfg, definitions, |_| true), expected);
    }

    #[test]
    fn post_dominance_is_being_on_every_way_out(cfg in cfgs()) {
        let tree = PostDominators::new(&cfg);
        let exits = |from, closed| reached(&cfg, from, closed, None).iter().any(|&end| cfg.successors(end).is_empty());
        for &later in cfg.blocks() {
            for &earlier in cfg.blocks() {
                let expected = later == earlier || (exits(earlier, None) && !exits(earlier, Some(later)));
                assert_eq!(tree.post_dominates(later, earlier), expected);
            }
        }
    }
}

#[test]
fn a_long_ladder_needs_no_deep_stack() {
    let last = 100_000;
    let mut graph: Vec<_> = (0..last).map(|block| vec![block + 1, last, block / 2]).collect();
    graph.push(Vec::new());
    let tree = Dominators::new(&cfg_of(&graph));
    assert_eq!(tree.depth(Block::at(last - 1)) as usize, last - 1);
    assert_eq!(tree.idom(Block::at(last)), Some(Block::at(0)));
}
