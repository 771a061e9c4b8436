//! A page has one thread for its networks and its visitor, so they take turns.

/// Lets the browser handle keys and paint. A message comes back sooner than a timer would.
#[cfg(feature = "web")]
pub async fn give_way() {
    let Ok(channel) = web_sys::MessageChannel::new() else { return };
    let arrival =
        js_sys::Promise::new(&mut |arrive, _| channel.port1().set_onmessage(Some(&arrive)));
    if channel.port2().post_message(&wasm_bindgen::JsValue::NULL).is_ok() {
        wasm_bindgen_futures::JsFuture::from(arrival).await.ok();
    }
    channel.port1().close();
}

#[cfg(not(feature = "web"))]
pub async fn give_way() {}
