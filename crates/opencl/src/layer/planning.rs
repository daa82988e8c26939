//! Turning a batch into steps whose fused kernels the driver has built.

use std::sync::{Arc, Weak};
use std::time::Duration;

use rustc_hash::FxHashMap;
use sinter_runtime::{Flushed, FusedModule, Step};

use super::Layer;
use super::batch::{Batch, Snapshot};
use super::forecast::{Cycle, Fate, Gain, Sighting};
use super::sites::{Compiled, DeviceRecord, Site};
use super::store::{Key, Kind};
use crate::error::Error;
use crate::ffi::{Code, Mem, Owned, Program};

/// What to launch in the place of a batch.
pub(super) struct Plan {
    pub(super) steps: Vec<Step>,
    pub(super) compiled: Arc<Compiled>,
    /// The buffers of the batch, by their ids.
    pub(super) handles: FxHashMap<u64, Mem>,
}

/// The runtime cuts a batch only where the layer has, so there is at most one.
fn module_of(flushed: &Flushed) -> Option<Arc<FusedModule>> {
    flushed.modules().next().cloned()
}

impl Layer {
    /// The plan for a batch, however long it takes to make. `None` if it runs as it is.
    pub(super) fn plan_now(&'static self, site: &Arc<Site>, batch: &Batch) -> Option<Plan> {
        let (snapshot, device) = (batch.snapshot(), site.device.clone());
        let flushed = match device.fuser.cached(&snapshot.for_runtime()?) {
            Some(flushed) => flushed,
            None => self.worker.run(move || self.fuse(&device, &snapshot))??,
        };
        let (module, modes) = (module_of(&flushed)?, batch.launches[0].modes().to_owned());
        let compiled = site.compiled(&(module.key(), modes.clone())).or_else(|| {
            let site = Arc::downgrade(site);
            self.worker
                .run(move || self.worker.in_driver(|| self.compile(&*site.upgrade()?, &module, modes, true)))??
        })?;
        Some(self.plan(flushed, compiled, batch))
    }

    /// The plan for a batch, if it is proved and built already.
    pub(super) fn plan_from_cache(&self, site: &Site, batch: &Batch) -> Option<Plan> {
        let flushed = site.device.fuser.cached(&batch.snapshot().for_runtime()?)?;
        let compiled = site.compiled(&(module_of(&flushed)?.key(), batch.launches[0].modes().to_owned()))?;
        Some(self.plan(flushed, compiled, batch))
    }

    fn plan(&self, flushed: Flushed, compiled: Arc<Compiled>, batch: &Batch) -> Plan {
        if flushed.decisions.iter().all(|decision| decision.is_cached) {
            self.journal.count(|stats| stats.cache_hits += 1);
        }
        Plan {
            steps: flushed.steps,
            compiled,
            handles: batch.buffers.iter().map(|(&id, buffer)| (id, buffer.handle)).collect(),
        }
    }

    /// Tells the forecast of a batch that has ended after `span`, and has its plan made in the background if that is due.
    pub(super) fn learn(&'static self, site: &Arc<Site>, batch: &Batch, span: Duration, fate: Fate) -> Option<Cycle> {
        let (signature, host) = (*batch.signatures.last()?, span.saturating_sub(batch.in_driver));
        let mut forecast = site.device.forecast.lock();
        if forecast.note(&Sighting { signatures: &batch.signatures, span, host, fate }) {
            let (device, site, snapshot) = (site.device.clone(), Arc::downgrade(site), batch.snapshot());
            self.worker.post(move || {
                let gain = self.prepare(&device, &site, &snapshot, signature);
                device.forecast.lock().prepared(signature, gain);
            });
        }
        if fate != Fate::Fused {
            let why = forecast.explain(signature);
            batch.launches.iter().for_each(|launch| self.journal.note(&launch.entry.name, why));
        }
        Some(Cycle { signature, fate, start: batch.start? })
    }

    /// Proves and builds what a batch needs, and returns what that is expected to gain, unless it is not ready.
    fn prepare(&self, device: &DeviceRecord, site: &Weak<Site>, snapshot: &Snapshot, signature: u64) -> Option<Gain> {
        let flushed = self.fuse(device, snapshot)?;
        let (module, decision) = (module_of(&flushed)?, flushed.decisions.first()?);
        let gain = Gain { before: decision.before, after: decision.after };
        let may_build = device.forecast.lock().is_worth_building(signature, gain);
        let modes = snapshot.launches[0].modes().to_owned();
        self.worker.in_driver(|| self.compile(&*site.upgrade()?, &module, modes, may_build).map(|_| gain))?
    }

    fn fuse(&self, device: &DeviceRecord, snapshot: &Snapshot) -> Option<Flushed> {
        let flushed = device.fuser.flush(&snapshot.for_runtime()?);
        for decision in flushed.decisions.iter().filter(|decision| !decision.is_cached) {
            let names: Vec<&str> = snapshot.launches.iter().map(|launch| &*launch.entry.name).collect();
            self.journal.say(format_args!("a batch of `{}`:\n{decision}\n", names.join("`, `")));
        }
        Some(flushed)
    }

    /// The program for a module: one that is built already, one from a saved binary, or if `may_build` a new one.
    fn compile(&self, site: &Site, module: &FusedModule, modes: String, may_build: bool) -> Option<Arc<Compiled>> {
        let key = (module.key(), modes);
        if let Some(compiled) = site.compiled(&key) {
            return Some(compiled);
        }
        match self.build(site, module, &key.1, may_build) {
            Ok(program) => {
                let compiled = site.add(key, program?);
                self.journal.count(|stats| stats.fusions_built += 1);
                Some(compiled)
            }
            Err(error) => {
                self.journal.say(format_args!("the fused kernels are not used: {error}\n\n"));
                site.device.fuser.reject(module.key());
                None
            }
        }
    }

    fn build(
        &self,
        site: &Site,
        module: &FusedModule,
        modes: &str,
        may_build: bool,
    ) -> Result<Option<Owned<Program>>, Error> {
        let DeviceRecord { properties, identity, .. } = &*site.device;
        let spirv = properties.spirv_of(&module.to_module())?;
        let key = Key::of(Kind::Binary, &[identity.as_bytes(), modes.as_bytes(), &spirv]);
        let build = |code: Code<'_>| properties.build(self.driver, *site.context, code, modes);
        let saved = self.store.read(key).and_then(|binary| build(Code::Binary(properties.id, &binary)).ok());
        if saved.is_some() || !may_build {
            return Ok(saved);
        }
        let program = build(Code::Spirv(&spirv))?;
        if let Some(binary) = self.driver.binary(*program, properties.id).ok().filter(|binary| !binary.is_empty()) {
            self.store.write(key, &binary);
        }
        Ok(Some(program))
    }
}
