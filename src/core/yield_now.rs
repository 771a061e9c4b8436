//! Lets a long computation pause, so that a page with one thread stays responsive.

/// Lets the browser handle keys and paint. A message comes back sooner than a timer would. A worker
/// keeps nobody waiting, and does not pause.
#[cfg(target_arch = "wasm32")]
pub async fn yield_now() {
    if js_sys::Reflect::has(&js_sys::global(), &"document".into()) != Ok(true) {
        return;
    }
    let Ok(channel) = web_sys::MessageChannel::new() else { return };
    let arrival =
        js_sys::Promise::new(&mut |arrive, _| channel.port1().set_onmessage(Some(&arrive)));
    if channel.port2().post_message(&wasm_bindgen::JsValue::NULL).is_ok() {
        wasm_bindgen_futures::JsFuture::from(arrival).await.ok();
    }
    channel.port1().close();
}

#[cfg(not(target_arch = "wasm32"))]
pub async fn yield_now() {}
