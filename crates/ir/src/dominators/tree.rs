//! The dominator tree of any graph of blocks, by Lengauer and Tarjan's algorithm with simple path compression.
//!
//! It takes O(m log n) on every graph. Semi-NCA is a little shorter, but a ladder of branches makes it quadratic.

use crate::cfg::BlockLists;
use crate::handle::{Block, Handle};

const NONE: u32 = u32::MAX;

/// A block during the search, under its depth-first number. All its links are such numbers.
#[derive(Debug, Clone, Copy)]
struct Vertex {
    block: Block,
    parent: u32,
    /// The link that path compression shortens.
    ancestor: u32,
    semi: u32,
    /// The vertex of least `semi` on the way up to `ancestor`.
    least: u32,
    idom: u32,
    /// The vertices whose semidominator this is, as a linked list.
    first_waiting: u32,
    next_waiting: u32,
}

/// Where a block lies in the tree.
#[derive(Debug, Clone, Copy)]
pub(super) struct Place {
    pub(super) idom: Option<Block>,
    pub(super) depth: u32,
    /// Its subtree is `size` blocks of the preorder from `start`; a block outside the tree has none.
    start: u32,
    size: u32,
}

const OUTSIDE: Place = Place { idom: None, depth: 0, start: NONE, size: 0 };

#[derive(Debug, Clone, Default)]
pub(super) struct Tree {
    places: Vec<Place>,
    pub(super) preorder: Vec<Block>,
    pub(super) children: BlockLists,
    // Scratch space, kept for the next graph.
    numbers: Vec<u32>,
    vertices: Vec<Vertex>,
    stack: Vec<(Block, u32)>,
    path: Vec<u32>,
}

impl Tree {
    pub(super) fn recompute<'a, Backward: Iterator<Item = Block>>(
        &mut self,
        block_bound: usize,
        root: Option<Block>,
        forward: impl Fn(Block) -> &'a [Block],
        backward: impl Fn(Block) -> Backward,
    ) {
        self.number(block_bound, root, forward);
        self.find_idoms(backward);
        self.lay_out(block_bound);
    }

    fn number<'a>(&mut self, block_bound: usize, root: Option<Block>, forward: impl Fn(Block) -> &'a [Block]) {
        self.numbers.clear();
        self.numbers.resize(block_bound, NONE);
        self.vertices.clear();
        self.vertices.reserve(block_bound);
        self.stack.extend(root.map(|root| (root, 0)));
        while let Some((block, parent)) = self.stack.pop() {
            if self.numbers[block.index()] != NONE {
                continue;
            }
            let own = self.vertices.len() as u32;
            self.numbers[block.index()] = own;
            self.vertices.push(Vertex {
                block,
                parent,
                ancestor: parent,
                semi: own,
                least: own,
                idom: 0,
                first_waiting: NONE,
                next_waiting: NONE,
            });
            self.stack.extend(forward(block).iter().rev().map(|&next| (next, own)));
        }
    }

    fn find_idoms<Backward: Iterator<Item = Block>>(&mut self, backward: impl Fn(Block) -> Backward) {
        for own in (1..self.vertices.len() as u32).rev() {
            let Vertex { block, parent, .. } = *self.vertex(own);
            let mut semi = parent;
            for source in backward(block) {
                let source = self.numbers[source.index()];
                if source != NONE {
                    let least = self.least_above(source, own + 1);
                    semi = semi.min(self.vertex(least).semi);
                }
            }
            self.vertex(own).semi = semi;
            self.vertex(own).next_waiting = std::mem::replace(&mut self.vertex(semi).first_waiting, own);

            let mut waiting = std::mem::replace(&mut self.vertex(parent).first_waiting, NONE);
            while waiting != NONE {
                let least = self.least_above(waiting, own);
                self.vertex(waiting).idom = if self.vertex(least).semi < parent { least } else { parent };
                waiting = self.vertex(waiting).next_waiting;
            }
        }
        for own in 1..self.vertices.len() as u32 {
            let Vertex { idom, semi, .. } = *self.vertex(own);
            if idom != semi {
                self.vertex(own).idom = self.vertex(idom).idom;
            }
        }
    }

    #[inline]
    fn vertex(&mut self, number: u32) -> &mut Vertex {
        &mut self.vertices[number as usize]
    }

    /// The vertex of least `semi` among `start` and its ancestors numbered `first_linked` or more.
    fn least_above(&mut self, start: u32, first_linked: u32) -> u32 {
        let mut top = start;
        while self.vertex(top).ancestor >= first_linked {
            self.path.push(top);
            top = self.vertex(top).ancestor;
        }
        let Vertex { ancestor, mut least, .. } = *self.vertex(top);
        while let Some(below) = self.path.pop() {
            let own = self.vertex(below).least;
            if self.vertex(own).semi <= self.vertex(least).semi {
                least = own;
            }
            self.vertex(below).least = least;
            self.vertex(below).ancestor = ancestor;
        }
        least
    }

    /// A dominator is numbered ahead of what it dominates, so two sweeps do the work of a walk.
    fn lay_out(&mut self, block_bound: usize) {
        let Self { places, preorder, children, numbers: next_start, vertices, .. } = self;
        places.clear();
        places.resize(block_bound, OUTSIDE);
        let edges = vertices.iter().skip(1).map(|vertex| (vertices[vertex.idom as usize].block, vertex.block));
        children.fill(block_bound, edges.clone());
        preorder.clear();
        let Some(root) = vertices.first().map(|root| root.block) else { return };

        for (idom, block) in edges.clone().rev() {
            places[block.index()].size += 1;
            places[idom.index()].size += places[block.index()].size;
        }
        places[root.index()] = Place { start: 0, size: vertices.len() as u32, ..OUTSIDE };
        next_start[root.index()] = 1;
        preorder.resize(vertices.len(), root);
        for (idom, block) in edges {
            let (start, size) = (next_start[idom.index()], places[block.index()].size);
            places[block.index()] = Place { idom: Some(idom), depth: places[idom.index()].depth + 1, start, size };
            next_start[idom.index()] += size;
            next_start[block.index()] = start + 1;
            preorder[start as usize] = block;
        }
    }

    #[inline]
    pub(super) fn place(&self, block: Block) -> &Place {
        self.places.get(block.index()).unwrap_or(&OUTSIDE)
    }

    /// The position of `block` in the preorder.
    #[inline]
    pub(super) fn rank(&self, block: Block) -> Option<usize> {
        let place = self.place(block);
        (place.size != 0).then_some(place.start as usize)
    }

    #[inline]
    pub(super) fn dominates(&self, above: Block, below: Block) -> bool {
        let (above, below) = (self.place(above), self.place(below));
        below.size == 0 || below.start.wrapping_sub(above.start) < above.size
    }

    pub(super) fn nearest_common(&self, first: Block, second: Block) -> Option<Block> {
        self.rank(first).and(self.rank(second))?;
        let (shallow, deep) =
            if self.place(first).depth <= self.place(second).depth { (first, second) } else { (second, first) };
        std::iter::successors(Some(shallow), |&block| self.place(block).idom).find(|&block| self.dominates(block, deep))
    }
}
