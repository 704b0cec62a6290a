//! Keeps the load on each host within the drive's limits.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;
use url::Url;

use crate::trace::Limits;

pub(super) struct Pacing {
    in_flight: usize,
    gap: Duration,
    hosts: Mutex<HashMap<String, Lane>>,
}

struct Lane {
    slots: Arc<Semaphore>,
    next_start: Instant,
}

impl Pacing {
    pub fn new(limits: &Limits) -> Self {
        Self {
            in_flight: limits.in_flight.clamp(1, Semaphore::MAX_PERMITS),
            gap: Duration::from_secs(1) / limits.per_second.max(1),
            hosts: Mutex::default(),
        }
    }

    /// Waits for a free slot at the host and, if `spaced`, for this request's turn.
    pub async fn slot(&self, url: &Url, spaced: bool) -> Option<OwnedSemaphorePermit> {
        let slot = self.lane(url, |lane| lane.slots.clone()).acquire_owned().await.ok();
        if spaced {
            let turn = self.lane(url, |lane| {
                let turn = lane.next_start.max(Instant::now());
                lane.next_start = turn + self.gap;
                turn
            });
            tokio::time::sleep_until(turn).await;
        }
        slot
    }

    /// The host asked for a pause, so other paced requests to it wait as well.
    pub async fn back_off(&self, url: &Url, wait: Duration) {
        self.lane(url, |lane| lane.next_start = lane.next_start.max(Instant::now() + wait));
        tokio::time::sleep(wait).await;
    }

    fn lane<T>(&self, url: &Url, with: impl FnOnce(&mut Lane) -> T) -> T {
        let mut hosts = self.hosts.lock().unwrap_or_else(PoisonError::into_inner);
        let open = || Lane { slots: Arc::new(Semaphore::new(self.in_flight)), next_start: Instant::now() };
        with(hosts.entry(url.host_str().unwrap_or_default().to_owned()).or_insert_with(open))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn requests_to_one_host_are_spaced() {
        let pacing = Pacing::new(&Limits { per_second: 50, ..Limits::default() });
        let (url, started) = ("https://shop.example/".parse().unwrap(), Instant::now());
        for _ in 0..4 {
            pacing.slot(&url, true).await;
        }
        assert!(started.elapsed() >= Duration::from_millis(60));
    }
}
