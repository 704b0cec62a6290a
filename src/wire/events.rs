//! The ways in which a product pushes events to the drive: a webhook receiver and a WebSocket.

use std::net::SocketAddr;

use axum::Router;
use axum::routing::post;
use bytes::Bytes;
use futures::stream::{self, LocalBoxStream, StreamExt};
use tokio::sync::mpsc;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use url::Url;

use super::{Call, Gate, Listener, random};
use crate::formats::sse;
use crate::trace::Stop;

/// The most deliveries that are kept unread, and the most messages that are read from one stream.
const MOST_MESSAGES: usize = 500;

/// The payload of each event as it arrives. Dropping it closes the connection or the listener.
pub(crate) type Events = LocalBoxStream<'static, Bytes>;

/// Listens at `address` and gives the URL to hand to the product, under `public` if that is how it reaches us.
pub(crate) async fn receive_webhooks(
    address: SocketAddr,
    public: Option<&Url>,
) -> Result<(Url, Events), Stop> {
    // Only whoever was given the address can deliver to it.
    let path = format!("hook-{}", random::hex::<8>());
    let (sender, receiver) = mpsc::channel(MOST_MESSAGES);
    let take = async move |body: Bytes| drop(sender.try_send(body));
    let router = Router::new().route(&format!("/{path}"), post(take));
    let listener = Listener::on(address, router).await.map_err(|error| {
        Stop::stuck(format!("The webhook receiver cannot listen at {address}: {error}."))
            .with_remedy("Give `webhook.listen` a free address in the drive file.")
    })?;
    let url = public.unwrap_or(&listener.url).join(&path).map_err(Stop::internal)?;
    let deliveries = stream::unfold((receiver, listener), async |(mut receiver, listener)| {
        receiver.recv().await.map(|body| (body, (receiver, listener)))
    });
    Ok((url, deliveries.boxed_local()))
}

impl Gate {
    /// Opens a stream of server-sent events. `None` if the server refuses.
    pub async fn server_sent_events(&self, call: Call) -> Result<Option<Events>, Stop> {
        let transfer = self.open(call.accept("text/event-stream")).await?;
        if !transfer.exchange().succeeded() {
            return Ok(None);
        }
        let batches =
            stream::unfold((transfer, sse::Decoder::default()), async |(mut transfer, mut decoder)| {
                let events = decoder.push(&transfer.chunk().await?);
                Some((stream::iter(events), (transfer, decoder)))
            });
        Ok(Some(batches.flatten().map(|event| Bytes::from(event.data)).take(MOST_MESSAGES).boxed_local()))
    }

    /// Opens a WebSocket, on which the drive only listens. `None` if the server refuses.
    pub async fn socket_events(&self, call: Call) -> Result<Option<Events>, Stop> {
        let handshake = (call.header("connection", "Upgrade").header("upgrade", "websocket"))
            .header("sec-websocket-version", "13")
            .header("sec-websocket-key", &generate_key());
        let (_, Some(connection)) = self.open(handshake).await?.upgrade().await else { return Ok(None) };
        let bounded = WebSocketConfig::default().max_message_size(Some(self.limits().body_bytes));
        let socket = WebSocketStream::from_raw_socket(connection, Role::Client, Some(bounded)).await;
        let messages = socket.take(MOST_MESSAGES).filter_map(async |message| Some(message.ok()?.into_data()));
        Ok(Some(messages.boxed_local()))
    }
}
