//! Devices, each with its fuser, and the fused programs that have been built for one in a context.

use std::sync::Arc;

use hashlink::LruCache;
use opencl_sys::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use sinter_runtime::{Fuser, ModuleKey, Options};

use super::forecast::Forecast;
use super::kernels::Copies;
use super::source::Dialect;
use super::store::Key;
use super::table::Table;
use crate::ffi::{CallError, Context, DeviceId, Driver, Owned, Program, Subject};
use crate::properties::Properties;
use crate::settings::Mode;

/// So many fused programs are kept in each context for each device.
const MOST_PROGRAMS: usize = 256;
/// A batch holds back no more than this part of the device's memory.
const HELD_SHARE: u64 = 8;

pub(super) struct DeviceRecord {
    pub(super) properties: Properties,
    pub(super) dialect: Dialect,
    /// The names and versions of it and of its driver. Devices that agree in this take the same binaries.
    pub(super) identity: String,
    pub(super) largest_constant: u64,
    pub(super) fuser: Fuser,
    pub(super) forecast: Mutex<Forecast>,
    /// What its compiler has answered to each probe.
    pub(super) answers: Mutex<FxHashMap<Key, Option<String>>>,
}

impl DeviceRecord {
    fn new(driver: Driver, id: DeviceId, mode: &Mode) -> Result<Self, CallError> {
        let (properties, subject) = (Properties::of(driver, id)?, Subject::Device(id));
        let mut options = Options::default();
        options.fusion.device = Some(properties.device.clone());
        options.fusion.aggressive = *mode == Mode::Aggressive;
        options.limits.held_bytes =
            options.limits.held_bytes.min(driver.number(subject, CL_DEVICE_GLOBAL_MEM_SIZE)? / HELD_SHARE);
        let names = [CL_DEVICE_VENDOR, CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION, CL_DEVICE_EXTENSIONS];
        Ok(Self {
            dialect: Dialect::of(driver, &properties)?,
            identity: names.map(|name| driver.text(subject, name).unwrap_or_default()).join("\n"),
            largest_constant: driver.number(subject, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
            properties,
            fuser: Fuser::new(options),
            forecast: Mutex::default(),
            answers: Mutex::default(),
        })
    }
}

/// A fused module that the driver has built.
pub(super) struct Compiled {
    kernels: Mutex<FxHashMap<Arc<str>, Arc<Copies>>>,
    program: Arc<Owned<Program>>,
}

impl Compiled {
    pub(super) fn kernel(&self, name: &Arc<str>) -> Arc<Copies> {
        self.kernels
            .lock()
            .entry(name.clone())
            .or_insert_with(|| Copies::new(self.program.clone(), name).into())
            .clone()
    }
}

/// A module, with the build options that its kernels had and that only the driver can honour.
pub(super) type ProgramKey = (ModuleKey, String);

/// A device in a context.
pub(super) struct Site {
    pub(super) device: Arc<DeviceRecord>,
    programs: Mutex<LruCache<ProgramKey, Arc<Compiled>>>,
    pub(super) context: Owned<Context>,
}

impl Site {
    pub(super) fn compiled(&self, key: &ProgramKey) -> Option<Arc<Compiled>> {
        self.programs.lock().get(key).cloned()
    }

    pub(super) fn add(&self, key: ProgramKey, program: Owned<Program>) -> Arc<Compiled> {
        let compiled = Arc::new(Compiled { kernels: Mutex::default(), program: program.into() });
        let mut programs = self.programs.lock();
        let oldest = (programs.len() >= MOST_PROGRAMS).then(|| programs.remove_lru());
        let replaced = programs.insert(key, compiled.clone());
        drop((programs, oldest, replaced));
        compiled
    }
}

/// A site goes when the program has released its context and its queues, so that it does not keep the context alive.
#[derive(Default)]
pub(crate) struct Sites {
    contexts: Table<Context, Vec<Arc<Site>>>,
    devices: Mutex<FxHashMap<DeviceId, Arc<DeviceRecord>>>,
}

impl Sites {
    pub(crate) fn add_context(&self, context: Context) {
        self.contexts.insert(context, Vec::new());
    }

    pub(crate) fn retain_context(&self, context: Context) {
        self.contexts.retain(context);
    }

    pub(crate) fn release_context(&self, context: Context) {
        self.contexts.release(context);
    }

    pub(super) fn device(&self, driver: Driver, id: DeviceId, mode: &Mode) -> Result<Arc<DeviceRecord>, CallError> {
        if let Some(known) = self.devices.lock().get(&id) {
            return Ok(known.clone());
        }
        let new = Arc::new(DeviceRecord::new(driver, id, mode)?);
        Ok(self.devices.lock().entry(id).or_insert(new).clone())
    }

    pub(super) fn site(
        &self,
        driver: Driver,
        context: Context,
        device: Arc<DeviceRecord>,
    ) -> Result<Arc<Site>, CallError> {
        let find = |sites: &mut Vec<Arc<Site>>| sites.iter().find(|site| Arc::ptr_eq(&site.device, &device)).cloned();
        if let Some(known) = self.contexts.with(context, find).flatten() {
            return Ok(known);
        }
        let programs = Mutex::new(LruCache::new_unbounded());
        let site = Arc::new(Site { device, programs, context: Owned::retain(driver, context)? });
        self.contexts.with(context, |sites| sites.push(site.clone()));
        Ok(site)
    }
}
