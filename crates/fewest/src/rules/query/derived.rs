//! What a query derives from the rules: symmetries, and either pattern databases or a heuristic on pieces.

use std::sync::Arc;

use super::ends::Ends;
use super::estimate::Tuning;
use super::pdb_cache::{PdbCache, PdbCollection};
use crate::base::Budget;
use crate::packed::Symmetry;
use crate::packed::heuristic::{Heuristic, PieceDistances, PieceModel, TokenCount};
use crate::rules::compile::pieces::{Obstacle, PieceAnalysis, Tokens};
use crate::rules::instance::Instance;

/// Proving symmetries never takes more effort than this.
const MAX_SYMMETRY_EFFORT: u64 = 1 << 28;

pub(super) enum PieceHeuristic {
    Distances(Box<PieceDistances>),
    Count(TokenCount),
}

impl PieceHeuristic {
    pub(super) fn get(&self) -> &dyn Heuristic {
        match self {
            Self::Distances(distances) => &**distances,
            Self::Count(count) => count,
        }
    }

    pub(super) fn distances(&self) -> Option<&PieceDistances> {
        if let Self::Distances(distances) = self { Some(distances) } else { None }
    }
}

/// The query that something is derived for.
#[derive(Clone, Copy)]
pub(super) struct Deriver<'a> {
    pub(super) instance: &'a Instance,
    pub(super) ends: &'a Ends,
    pub(super) cache: &'a PdbCache,
    pub(super) tuning: Tuning,
    pub(super) budget: &'a Budget,
}

#[derive(Default)]
pub(super) struct Derived {
    pub(super) symmetry: Option<Arc<Symmetry>>,
    /// More effort would find no other symmetry.
    pub(super) knows_symmetry: bool,
    /// Pattern databases that are not in the batch's cache yet.
    pub(super) pdbs: Option<PdbCollection>,
    pub(super) pieces: Option<Arc<PieceHeuristic>>,
    /// More effort may give pattern databases, which would be stronger than `pieces`.
    pub(super) may_get_pdbs: bool,
    /// Why there is no heuristic on pieces.
    obstacle: Option<Obstacle>,
}

impl Deriver<'_> {
    fn analysis(&self, effort: u64) -> PieceAnalysis<'_> {
        let Self { instance, ends, budget, .. } = *self;
        let pattern = ends.goal.as_ref().map(|goal| (&goal.mask[..], &goal.words[..]));
        PieceAnalysis::new(
            (&instance.program, &instance.layout),
            &ends.starts,
            pattern,
            effort,
            budget,
        )
    }

    pub(super) fn pdbs(&self, effort: u64) -> Option<PdbCollection> {
        let tuning = Tuning { max_work: effort.min(self.tuning.max_work), ..self.tuning };
        self.cache.derive(self.instance, self.ends, tuning, self.budget)
    }

    fn distances(&self, model: PieceModel) -> Result<PieceHeuristic, Obstacle> {
        let too_large =
            Obstacle::Rules(None, "the tables of the pieces' distances would be too large");
        Ok(PieceHeuristic::Distances(
            PieceDistances::new(model, self.budget).or(Err(too_large))?.into(),
        ))
    }

    pub(super) fn pieces(&self, effort: u64) -> Result<PieceHeuristic, Obstacle> {
        let mut analysis = self.analysis(effort);
        match analysis.tokens() {
            Ok(Some(Tokens::Shifted(model))) => self.distances(*model),
            Ok(Some(Tokens::Counted(count))) => Ok(PieceHeuristic::Count(count)),
            Err(Obstacle::Effort) => Err(Obstacle::Effort),
            of_tokens => match (analysis.listed_pieces(), of_tokens) {
                (Ok(model), _) => self.distances(model),
                (Err(Obstacle::Rules(None, _)), Err(obstacle)) | (Err(obstacle), _) => {
                    Err(obstacle)
                }
            },
        }
    }
}

impl Derived {
    /// Looks for symmetries, and returns whether it has just found some.
    pub(super) fn seek_symmetry(
        &mut self,
        query: Deriver,
        keeps_estimate: bool,
        effort: u64,
    ) -> bool {
        if self.knows_symmetry {
            return false;
        }
        let found = query.analysis(effort.min(MAX_SYMMETRY_EFFORT)).symmetry(keeps_estimate);
        self.knows_symmetry =
            !matches!(found, Err(Obstacle::Effort)) || effort >= MAX_SYMMETRY_EFFORT;
        self.symmetry = found.unwrap_or_default().map(Arc::new);
        if self.knows_symmetry {
            query.cache.keep_symmetry(query.ends, self.symmetry.clone());
        }
        self.symmetry.is_some()
    }

    /// Pattern databases that keep the whole state are the strongest, unless an agent moves for free
    /// or a count is exact. A heuristic on pieces comes next, and then databases that keep only a part.
    pub(super) fn seek_heuristic(&mut self, query: Deriver, effort: u64) {
        // The two other analyses leave their effort to pattern databases once they have ended.
        let is_alone = self.knows_symmetry && matches!(self.obstacle, Some(Obstacle::Rules(..)));
        let pdb_effort = effort.saturating_mul(if is_alone { 3 } else { 1 });
        if query.tuning.has_pieces
            && self.pieces.is_none()
            && matches!(self.obstacle, None | Some(Obstacle::Effort))
        {
            match query.pieces(effort) {
                Ok(pieces) => self.pieces = Some(pieces.into()),
                Err(obstacle) => self.obstacle = Some(obstacle),
            }
        }
        if self.has_free_agent()
            || matches!(self.pieces.as_deref(), Some(PieceHeuristic::Count(it)) if it.is_exact)
        {
            return;
        }
        self.pdbs = query.tuning.has_pdbs.then(|| query.pdbs(pdb_effort)).flatten();
        if self.pdbs.as_ref().is_some_and(|pdbs| pdbs.heuristic.task().keep_everything()) {
            (self.pieces, self.may_get_pdbs) = (None, false);
            return;
        }
        self.may_get_pdbs =
            self.pieces.is_some() && effort < query.tuning.max_work && !query.cache.has_no_model();
        self.pdbs.take_if(|_| self.pieces.is_some());
    }

    pub(super) fn has_free_agent(&self) -> bool {
        self.pieces
            .as_ref()
            .and_then(|pieces| pieces.distances())
            .is_some_and(|it| it.model.has_free_agent)
    }

    /// Why no heuristic was derived, with the line that prevents one.
    pub(super) fn obstacle(&self, instance: &Instance) -> Option<String> {
        Some(match self.obstacle? {
            Obstacle::Effort => "the rules take too long to analyse".into(),
            Obstacle::Rules(Some(span), why) => format!("{} {why}", instance.source.cite(span)),
            Obstacle::Rules(None, why) => why.into(),
        })
    }
}
